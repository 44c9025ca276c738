//! Makes `mul_add` exact in a program that is linked with MinGW.
//!
//! Where it cannot use the processor's own instruction, `mul_add` calls the C library's `fma` or
//! `fmaf`, and MinGW's round more than once. The linker finds these two first, so the emulator and
//! the CPU's answers both agree with a GPU.

extern "C" fn fma(a: f64, b: f64, c: f64) -> f64 {
    libm::fma(a, b, c)
}

extern "C" fn fmaf(a: f32, b: f32, c: f32) -> f32 {
    libm::fmaf(a, b, c)
}

// With `no_mangle`, a DLL would export them too.
std::arch::global_asm!(".globl fma, fmaf", "fma: jmp {}", "fmaf: jmp {}", sym fma, sym fmaf);
