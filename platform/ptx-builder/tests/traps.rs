//! Each of these went wrong silently with plainer flags or a plainer `gpu-std`.

use ptx_builder::{Error, FileCompiler, workspace_root};
use std::sync::LazyLock;

const SOURCE: &str = "platform/ptx-builder/tests/kernels/traps.rs";

static COMPILER: LazyLock<FileCompiler> = LazyLock::new(|| FileCompiler::find().unwrap());
static PTX: LazyLock<String> =
    LazyLock::new(|| COMPILER.compile(&workspace_root().join(SOURCE)).unwrap());

/// One kernel's PTX.
fn entry(name: &str) -> &'static str {
    let rest = PTX.split_once(&format!(".entry {name}(")).unwrap().1;
    rest.split_once("\n}").unwrap().0
}

fn count(kernel: &str, text: &str) -> usize {
    entry(kernel).matches(text).count()
}

/// Compiles `code` as a file of its own, in a folder with an awkward name.
fn compile(code: &str) -> Result<String, Error> {
    let folder = tempfile::Builder::new().prefix("Zoë's lab ").tempdir().unwrap();
    let path = folder.path().join("my-kernel.rs");
    std::fs::write(&path, format!("\u{feff}use gpu_std::prelude::*;\r\n#[kernel]\r\n{code}"))
        .unwrap();
    COMPILER.compile(&path)
}

macro_rules! with_toolchain {
    ($(fn $name:ident() $body:block)*) => {$(
        #[test]
        #[ignore = "needs the kernel toolchain: cargo xtask setup"]
        fn $name() $body
    )*};
}

with_toolchain! {
    fn a_barrier_is_not_copied_into_branches() {
        assert_eq!(count("barrier_between_branches", "bar.sync"), 1);
    }

    fn a_call_that_holds_a_barrier_is_not_copied() {
        let calls = entry("helper_between_branches").matches("wait_for_block").count();
        assert_eq!(calls, 1);
    }

    fn a_shuffle_is_not_copied() {
        assert_eq!(count("shuffle_between_branches", "shfl.sync.down"), 1);
    }

    fn a_value_is_read_again_after_a_barrier() {
        let (before, after) = entry("read_across_barrier").split_once("bar.sync").unwrap();
        assert!(before.contains("ld.global") && after.contains("ld.global"));
    }

    fn atomics_stay_on_their_side_of_a_fence_and_on_the_device() {
        let (before, after) = entry("fenced_atomics").split_once("membar.gl").unwrap();
        assert!(before.contains(".cas.") && after.contains(".exch."));
        assert_eq!(count("fenced_atomics", ".sys"), 0);
    }

    fn an_atomic_on_element_zero_is_not_generic() {
        assert_eq!(count("first_counter", "atom.global.add.f32"), 1);
    }

    fn a_slice_is_an_address_and_a_length() {
        let parameters = entry("fenced_atomics").split_once(')').unwrap().0;
        assert_eq!(parameters.trim(), ".param .u64 .ptr .align 1 param$0,\n\t.param .u64 param$1");
    }

    fn there_are_lines_but_no_debug_sections_or_absolute_paths() {
        assert!(PTX.contains("\n.target sm_70\n") && !PTX.contains(".section"));
        assert!(PTX.contains(&format!("\"{SOURCE}\"")) && !PTX.contains("\"/"));
    }

    fn inlined_code_has_its_authors_line() {
        let source = include_str!("kernels/traps.rs");
        let line = 1 + source.lines().position(|line| line.contains("the author's line")).unwrap();
        let file = PTX.lines().find(|line| line.starts_with(".file") && line.contains(SOURCE));
        let file = file.unwrap().split(' ').nth(1).unwrap();
        let before = entry("fenced_atomics").split_once(".exch.").unwrap().0;
        let loc = before.lines().rfind(|line| line.contains(".loc")).unwrap();
        assert_eq!(loc.trim(), format!(".loc {file} {line} 0"));
    }

    fn float_functions_are_single_instructions() {
        for instruction in ["fma.rn.f32", "sqrt.rn.f32", "cos.approx.f32"] {
            assert!(count("floats", instruction) > 0, "{instruction}");
        }
        assert!(entry("floats").lines().count() < 150);
    }

    fn each_shared_array_is_declared_once_and_addressed_as_shared() {
        assert_eq!(PTX.lines().filter(|line| line.starts_with(".shared")).count(), 3);
        for access in ["atom.shared", "st.shared", "ld.shared"] {
            assert_eq!(count("shared_arrays", access), 2, "{access}");
        }
    }

    fn a_wide_value_is_one_load_and_one_store() {
        assert_eq!((count("wide_add", "ld.global.nc.v"), count("wide_add", "ld.global")), (1, 1));
        assert_eq!((count("wide_add", "st.global.v"), count("wide_add", "st.global")), (1, 1));
    }

    fn ordinary_panics_do_not_reach_formatting() {
        assert!(PTX.contains("gpu_std_panic_text") && !PTX.contains(".callprototype"));
        assert!(entry("ordinary_panics").contains(")\n.maxnreg 32\n{"));
    }

    fn each_kind_of_memory_gets_its_instruction() {
        for access in ["ld.const", "ld.global.nc", "tex.1d", "tex.2d", "ld.shared"] {
            assert_eq!(count("special_memory", access), 1, "{access}");
        }
    }

    fn no_16_bit_integer_is_negated_as_such() {
        let kernel = "pub fn k(mut x: Global<i16>) { x[0] = x[1].wrapping_neg() ^ x[2].wrapping_abs(); }";
        let ptx = compile(kernel).unwrap();
        assert!(ptx.contains("abs.s32") && !ptx.contains("abs.s16") && !ptx.contains("neg.s16"));
    }

    fn the_bits_of_a_float_are_cut_before_they_are_stored() {
        let ptx = compile("pub fn k(x: f64, mut out: Global<u32>) { out[0] = x.sqrt().to_bits() as u32; }");
        assert!(ptx.unwrap().contains("cvt.u32.u64 cut0"));
    }

    fn a_file_compiles_as_people_save_it() {
        let ptx = compile("pub fn k(mut out: Global<u32>) { out[0] = 1; }").unwrap();
        assert!(ptx.contains(".entry k(") && ptx.contains("Zo\\303\\253's lab") && ptx.contains(".loc"));
        assert!(ptx.is_ascii());
    }
}
