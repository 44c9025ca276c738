//! The C functions that cust calls. To add one, add its signature to the list below.

#![allow(non_snake_case, unused_variables, clippy::too_many_arguments)]

use crate::failure::finish;
use crate::{Backend, Code, Failure, backend, choice, module, nvidia, plain, record, timeline};
use cust_raw::*;
use std::ffi::{c_char, c_int, c_uchar, c_uint, c_ushort, c_void};
use std::sync::OnceLock;

#[cfg(not(target_os = "linux"))]
macro_rules! c_name {
    ($name:ident) => {
        concat!(cfg_select! { target_vendor = "apple" => "_", _ => "" }, stringify!($name))
    };
}

#[cfg(not(target_os = "linux"))]
macro_rules! jump {
    () => {
        cfg_select! { target_arch = "aarch64" => "b", _ => "jmp" }
    };
}

/// Has the linker take this file's code, wherever it is among the libraries.
#[used]
static ANCHOR: unsafe extern "C" fn(c_uint) -> CUresult = cuInit;

/// Defines each function. Those under `both` have a namesake in `emulated`. After `is` comes what
/// the call is in a [`record`]. After `via` comes a function that takes the call and its arguments,
/// and adds to what it does.
macro_rules! entry_points {
    ($($group:ident {
        $($name:ident($($argument:ident: $type:ty),*)
            $(is $action:ident($subject:expr) $(in $stream:ident)?)? $(via $wrapper:path)?;)*
    })*) => {$($(
        /// # Safety
        /// As NVIDIA documents for this function.
        #[cfg_attr(target_os = "linux", unsafe(no_mangle))]
        pub unsafe extern "C" fn $name($($argument: $type),*) -> CUresult {
            static NVIDIA: OnceLock<Option<unsafe extern "C" fn($($type),*) -> Code>> = OnceLock::new();
            // SAFETY: the list has NVIDIA's signatures, and the caller keeps the function's rules.
            let result = unsafe {
                let call = |($($argument,)*): ($($type,)*)| match backend() {
                    Some(Backend::Nvidia) => {
                        let function = NVIDIA.get_or_init(|| nvidia::function(stringify!($name)));
                        nvidia::outcome(function.map(|function| function($($argument),*)))
                    }
                    Some(Backend::Emulator) => entry_points!(@$group $name($($argument),*)),
                    None => Err(Failure::new(
                        CUresult::CUDA_ERROR_NOT_INITIALIZED,
                        "start with `let _context = cust::quick_init()?;`",
                    )),
                };
                $(let call = |arguments| {
                    record::step(record::Call::$action($subject), None$(.or(Some($stream)))?, || call(arguments))
                };)?
                $(let call = |arguments| $wrapper(call, arguments);)?
                call(($($argument,)*))
            };
            finish(stringify!($name), result)
        }

        // A library exports all that is `no_mangle`, which would clash with its caller's own CUDA. Only
        // Linux's linker can be told not to, so elsewhere the name belongs to a jump.
        #[cfg(not(target_os = "linux"))]
        std::arch::global_asm!(
            concat!(".text\n.p2align 2\n.globl ", c_name!($name), "\n", c_name!($name), ":"),
            concat!(jump!(), " {}"),
            sym $name
        );
    )*)*};
    (@both $name:ident($($argument:ident),*)) => { crate::emulated::$name($($argument),*) };
    (@nvidia_only $($call:tt)*) => {
        Err(Failure::new(CUresult::CUDA_ERROR_NOT_SUPPORTED, "the emulator does not offer this call"))
    };
}

entry_points! {
    both {
        cuGetErrorString(error: CUresult, pStr: *mut *const c_char) via plain::error_text;
        cuGetErrorName(error: CUresult, pStr: *mut *const c_char);
        cuInit(Flags: c_uint) via plain::start;
        cuDriverGetVersion(driverVersion: *mut c_int);
        cuDeviceGet(device: *mut CUdevice, ordinal: c_int) via choice::device;
        cuDeviceGetCount(count: *mut c_int) via choice::device_count;
        cuDeviceGetName(name: *mut c_char, len: c_int, dev: CUdevice);
        cuDeviceGetUuid(uuid: *mut CUuuid, dev: CUdevice);
        cuDeviceGetUuid_v2(uuid: *mut CUuuid, dev: CUdevice);
        cuDeviceCanAccessPeer(canAccessPeer: *mut c_int, dev: CUdevice, peerDev: CUdevice);
        cuDeviceGetP2PAttribute(value: *mut c_int, attrib: CUdevice_P2PAttribute,
            srcDevice: CUdevice, dstDevice: CUdevice);
        cuCtxEnablePeerAccess(peerContext: CUcontext, Flags: c_uint);
        cuCtxDisablePeerAccess(peerContext: CUcontext);
        cuMemcpyPeerAsync(dstDevice: CUdeviceptr, dstContext: CUcontext, srcDevice: CUdeviceptr,
            srcContext: CUcontext, ByteCount: usize, hStream: CUstream)
            is Copy(ByteCount) in hStream;
        cuDeviceTotalMem_v2(bytes: *mut usize, dev: CUdevice);
        cuDeviceGetAttribute(pi: *mut c_int, attrib: CUdevice_attribute, dev: CUdevice);
        cuDevicePrimaryCtxRetain(pctx: *mut CUcontext, dev: CUdevice);
        cuDevicePrimaryCtxRelease_v2(dev: CUdevice) via plain::release;
        cuDevicePrimaryCtxSetFlags_v2(dev: CUdevice, flags: c_uint);
        cuCtxSetCurrent(ctx: CUcontext);
        cuCtxGetCurrent(pctx: *mut CUcontext);
        cuCtxGetDevice(device: *mut CUdevice);
        cuCtxGetFlags(flags: *mut c_uint);
        cuCtxSynchronize();
        cuCtxSetLimit(limit: CUlimit, value: usize);
        cuCtxGetLimit(pvalue: *mut usize, limit: CUlimit);
        cuCtxGetCacheConfig(pconfig: *mut CUfunc_cache);
        cuCtxSetCacheConfig(config: CUfunc_cache);
        cuCtxGetSharedMemConfig(pConfig: *mut CUsharedconfig);
        cuCtxGetApiVersion(ctx: CUcontext, version: *mut c_uint);
        cuCtxGetStreamPriorityRange(leastPriority: *mut c_int, greatestPriority: *mut c_int);
        cuModuleLoad(module: *mut CUmodule, fname: *const c_char) via module::load_file;
        cuModuleLoadData(module: *mut CUmodule, image: *const c_void) via module::load;
        cuModuleLoadDataEx(module: *mut CUmodule, image: *const c_void, numOptions: c_uint,
            options: *mut CUjit_option, optionValues: *mut *mut c_void)
            via module::load_with_options;
        cuModuleUnload(hmod: CUmodule);
        cuModuleGetFunction(hfunc: *mut CUfunction, hmod: CUmodule, name: *const c_char)
            via timeline::name_kernel;
        cuModuleGetGlobal_v2(dptr: *mut CUdeviceptr, bytes: *mut usize, hmod: CUmodule,
            name: *const c_char);
        cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
        cuMemAlloc_v2(dptr: *mut CUdeviceptr, bytesize: usize) via record::allocate;
        cuMemAllocPitch_v2(dptr: *mut CUdeviceptr, pPitch: *mut usize, WidthInBytes: usize,
            Height: usize, ElementSizeBytes: c_uint);
        cuMemFree_v2(dptr: CUdeviceptr);
        cuMemAllocHost_v2(pp: *mut *mut c_void, bytesize: usize);
        cuMemFreeHost(p: *mut c_void);
        cuMemHostAlloc(pp: *mut *mut c_void, bytesize: usize, Flags: c_uint);
        cuMemHostGetDevicePointer_v2(pdptr: *mut CUdeviceptr, p: *mut c_void, Flags: c_uint);
        cuMemAllocManaged(dptr: *mut CUdeviceptr, bytesize: usize, flags: c_uint);
        cuDeviceGetPCIBusId(pciBusId: *mut c_char, len: c_int, dev: CUdevice);
        cuMemHostRegister_v2(p: *mut c_void, bytesize: usize, Flags: c_uint);
        cuMemHostUnregister(p: *mut c_void);
        cuMemcpyHtoD_v2(dstDevice: CUdeviceptr, srcHost: *const c_void, ByteCount: usize)
            is Upload(ByteCount);
        cuMemcpyDtoH_v2(dstHost: *mut c_void, srcDevice: CUdeviceptr, ByteCount: usize)
            is Download(ByteCount);
        cuMemcpyDtoD_v2(dstDevice: CUdeviceptr, srcDevice: CUdeviceptr, ByteCount: usize)
            is Copy(ByteCount);
        cuMemcpyHtoDAsync_v2(dstDevice: CUdeviceptr, srcHost: *const c_void, ByteCount: usize,
            hStream: CUstream) is Upload(ByteCount) in hStream;
        cuMemcpyDtoHAsync_v2(dstHost: *mut c_void, srcDevice: CUdeviceptr, ByteCount: usize,
            hStream: CUstream) is Download(ByteCount) in hStream;
        cuMemcpyDtoDAsync_v2(dstDevice: CUdeviceptr, srcDevice: CUdeviceptr, ByteCount: usize,
            hStream: CUstream) is Copy(ByteCount) in hStream;
        cuMemsetD8_v2(dstDevice: CUdeviceptr, uc: c_uchar, N: usize) is Clear(N);
        cuMemsetD16_v2(dstDevice: CUdeviceptr, us: c_ushort, N: usize) is Clear(N.saturating_mul(2));
        cuMemsetD32_v2(dstDevice: CUdeviceptr, ui: c_uint, N: usize) is Clear(N.saturating_mul(4));
        cuMemsetD8Async(dstDevice: CUdeviceptr, uc: c_uchar, N: usize, hStream: CUstream)
            is Clear(N) in hStream;
        cuMemsetD16Async(dstDevice: CUdeviceptr, us: c_ushort, N: usize, hStream: CUstream)
            is Clear(N.saturating_mul(2)) in hStream;
        cuMemsetD32Async(dstDevice: CUdeviceptr, ui: c_uint, N: usize, hStream: CUstream)
            is Clear(N.saturating_mul(4)) in hStream;
        cuMemFreeAsync(dptr: CUdeviceptr, hStream: CUstream);
        cuMemAllocAsync(dptr: *mut CUdeviceptr, bytesize: usize, hStream: CUstream);
        cuStreamCreateWithPriority(phStream: *mut CUstream, flags: c_uint, priority: c_int);
        cuStreamGetPriority(hStream: CUstream, priority: *mut c_int);
        cuStreamGetFlags(hStream: CUstream, flags: *mut c_uint);
        cuStreamWaitEvent(hStream: CUstream, hEvent: CUevent, Flags: c_uint);
        cuStreamQuery(hStream: CUstream);
        cuStreamSynchronize(hStream: CUstream);
        cuStreamDestroy_v2(hStream: CUstream);
        cuEventCreate(phEvent: *mut CUevent, Flags: c_uint);
        cuEventRecord(hEvent: CUevent, hStream: CUstream);
        cuEventQuery(hEvent: CUevent);
        cuEventSynchronize(hEvent: CUevent);
        cuEventDestroy_v2(hEvent: CUevent);
        cuEventElapsedTime(pMilliseconds: *mut f32, hStart: CUevent, hEnd: CUevent);
        cuFuncGetAttribute(pi: *mut c_int, attrib: CUfunction_attribute, hfunc: CUfunction);
        cuFuncSetAttribute(hfunc: CUfunction, attrib: CUfunction_attribute, value: c_int);
        cuFuncSetCacheConfig(hfunc: CUfunction, config: CUfunc_cache);
        cuLaunchKernel(f: CUfunction, gridDimX: c_uint, gridDimY: c_uint, gridDimZ: c_uint,
            blockDimX: c_uint, blockDimY: c_uint, blockDimZ: c_uint, sharedMemBytes: c_uint,
            hStream: CUstream, kernelParams: *mut *mut c_void, extra: *mut *mut c_void)
            is Kernel(f) in hStream;
        cuLaunchHostFunc(hStream: CUstream, fn_: CUhostFn, userData: *mut c_void);
        cuOccupancyMaxActiveBlocksPerMultiprocessor(numBlocks: *mut c_int, func: CUfunction,
            blockSize: c_int, dynamicSMemSize: usize);
        cuOccupancyMaxPotentialBlockSize(minGridSize: *mut c_int, blockSize: *mut c_int,
            func: CUfunction, blockSizeToDynamicSMemSize: CUoccupancyB2DSize,
            dynamicSMemSize: usize, blockSizeLimit: c_int);
        cuOccupancyAvailableDynamicSMemPerBlock(dynamicSmemSize: *mut usize, func: CUfunction,
            numBlocks: c_int, blockSize: c_int);
        cuTexObjectCreate(pTexObject: *mut CUtexObject, pResDesc: *const CUDA_RESOURCE_DESC,
            pTexDesc: *const CUDA_TEXTURE_DESC, pResViewDesc: *const CUDA_RESOURCE_VIEW_DESC);
        cuTexObjectDestroy(texObject: CUtexObject);
    }
    nvidia_only {
        cuDevicePrimaryCtxReset_v2(dev: CUdevice);
        cuCtxCreate_v2(pctx: *mut CUcontext, flags: c_uint, dev: CUdevice);
        cuCtxDestroy_v2(ctx: CUcontext);
        cuCtxPushCurrent_v2(ctx: CUcontext);
        cuCtxPopCurrent_v2(pctx: *mut CUcontext);
        cuCtxSetSharedMemConfig(config: CUsharedconfig);
        cuLinkCreate_v2(numOptions: c_uint, options: *mut CUjit_option,
            optionValues: *mut *mut c_void, stateOut: *mut CUlinkState);
        cuLinkAddData_v2(state: CUlinkState, type_: CUjitInputType, data: *mut c_void, size: usize,
            name: *const c_char, numOptions: c_uint, options: *mut CUjit_option,
            optionValues: *mut *mut c_void);
        cuLinkComplete(state: CUlinkState, cubinOut: *mut *mut c_void, sizeOut: *mut usize);
        cuLinkDestroy(state: CUlinkState);
        cuMemcpyHtoA_v2(dstArray: CUarray, dstOffset: usize, srcHost: *const c_void,
            ByteCount: usize);
        cuMemcpyAtoH_v2(dstHost: *mut c_void, srcArray: CUarray, srcOffset: usize,
            ByteCount: usize);
        cuMemcpy2D_v2(pCopy: *const CUDA_MEMCPY2D);
        cuArrayDestroy(hArray: CUarray);
        cuArray3DCreate_v2(pHandle: *mut CUarray, pAllocateArray: *const CUDA_ARRAY3D_DESCRIPTOR);
        cuArray3DGetDescriptor_v2(pArrayDescriptor: *mut CUDA_ARRAY3D_DESCRIPTOR, hArray: CUarray);
        cuMemPrefetchAsync(devPtr: CUdeviceptr, count: usize, dstDevice: CUdevice,
            hStream: CUstream);
        cuMemAdvise(devPtr: CUdeviceptr, count: usize, advice: CUmem_advise, device: CUdevice);
        cuImportExternalMemory(extMem_out: *mut CUexternalMemory,
            memHandleDesc: *const CUDA_EXTERNAL_MEMORY_HANDLE_DESC);
        cuExternalMemoryGetMappedBuffer(devPtr: *mut CUdeviceptr, extMem: CUexternalMemory,
            bufferDesc: *const CUDA_EXTERNAL_MEMORY_BUFFER_DESC);
        cuDestroyExternalMemory(extMem: CUexternalMemory);
        cuFuncSetSharedMemConfig(hfunc: CUfunction, config: CUsharedconfig);
        cuGraphCreate(phGraph: *mut CUgraph, flags: c_uint);
        cuGraphAddKernelNode(phGraphNode: *mut CUgraphNode, hGraph: CUgraph,
            dependencies: *const CUgraphNode, numDependencies: usize,
            nodeParams: *const CUDA_KERNEL_NODE_PARAMS);
        cuGraphKernelNodeGetParams(hNode: CUgraphNode, nodeParams: *mut CUDA_KERNEL_NODE_PARAMS);
        cuGraphNodeGetType(hNode: CUgraphNode, type_: *mut CUgraphNodeType);
        cuGraphGetNodes(hGraph: CUgraph, nodes: *mut CUgraphNode, numNodes: *mut usize);
        cuGraphGetEdges(hGraph: CUgraph, from: *mut CUgraphNode, to: *mut CUgraphNode,
            numEdges: *mut usize);
        cuGraphDestroy(hGraph: CUgraph);
        cuGraphDebugDotPrint(hGraph: CUgraph, path: *const c_char, flags: c_uint);
        cuTexObjectGetResourceDesc(pResDesc: *mut CUDA_RESOURCE_DESC, texObject: CUtexObject);
        cuTexObjectGetResourceViewDesc(pResViewDesc: *mut CUDA_RESOURCE_VIEW_DESC,
            texObject: CUtexObject);
        cuSurfObjectCreate(pSurfObject: *mut CUsurfObject, pResDesc: *const CUDA_RESOURCE_DESC);
        cuSurfObjectDestroy(surfObject: CUsurfObject);
        cuSurfObjectGetResourceDesc(pResDesc: *mut CUDA_RESOURCE_DESC, surfObject: CUsurfObject);
        cuGraphicsUnregisterResource(resource: CUgraphicsResource);
        cuGraphicsResourceGetMappedPointer_v2(pDevPtr: *mut CUdeviceptr, pSize: *mut usize,
            resource: CUgraphicsResource);
        cuGraphicsMapResources(count: c_uint, resources: *mut CUgraphicsResource,
            hStream: CUstream);
        cuGraphicsUnmapResources(count: c_uint, resources: *mut CUgraphicsResource,
            hStream: CUstream);
        cuGraphicsGLRegisterBuffer(resource: *mut CUgraphicsResource, buffer: c_uint,
            flags: c_uint);
    }
}
