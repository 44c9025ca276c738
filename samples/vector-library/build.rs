fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // The `driver` crate defines `cuInit` and the rest. Were they exported, the caller's CUDA
        // calls could land in this library, and this library's in the caller's libcuda.
        println!("cargo::rustc-cdylib-link-arg=-Wl,--exclude-libs,ALL");
        // The worker threads outlive a `dlclose`, so their code must too.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
