//! The data layout of each target.

/// The string that llc 22 uses for a triple.
pub(crate) fn default_string(triple: &str) -> Option<String> {
    const MIXED_POINTERS: &str = "p270:32:32-p271:32:32-p272:64:64";
    let (arch, system) = triple.split_once('-').unwrap_or((triple, ""));
    let mentions = |words: &[&str]| words.iter().any(|word| system.contains(word));
    let object = match () {
        () if system.ends_with("elf") => 'e',
        () if mentions(&["darwin", "macos", "ios", "tvos", "watchos", "macho"]) => 'o',
        () if mentions(&["windows", "win32", "mingw", "cygwin", "uefi"]) => 'w',
        () => 'e',
    };
    let narrow = if mentions(&["x32", "ilp32"]) || arch.ends_with("_32") { "p:32:32-" } else { "" };
    Some(match arch {
        "x86_64" | "x86-64" | "x86_64h" | "amd64" => {
            format!("e-m:{object}-{narrow}{MIXED_POINTERS}-i64:64-i128:128-f80:128-n8:16:32:64-S128")
        }
        "aarch64" | "aarch64_be" | "aarch64_32" | "arm64" | "arm64e" | "arm64ec" | "arm64_32" => {
            let order = if arch == "aarch64_be" { 'E' } else { 'e' };
            let small = match object {
                'e' => "i8:8:32-i16:16:32-",
                'w' => "p:64:64-i32:32-",
                _ => "",
            };
            format!("{order}-m:{object}-{narrow}{MIXED_POINTERS}-{small}i64:64-i128:128-n32:64-S128-Fn32")
        }
        "amdgcn" => "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-\
            p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-\
            v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
            .into(),
        "nvptx" => "e-p:32:32-p6:32:32-p7:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64".into(),
        "nvptx64" => "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64".into(),
        "s390x" | "systemz" => {
            let object = if mentions(&["zos"]) { "l-p1:32:32" } else { "e" };
            format!("E-m:{object}-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64")
        }
        "sparc" => "E-m:e-p:32:32-i64:64-i128:128-f128:64-n32-S64".into(),
        "sparcel" => "e-m:e-p:32:32-i64:64-i128:128-f128:64-n32-S64".into(),
        "sparcv9" | "sparc64" => "E-m:e-i64:64-i128:128-n32:64-S128".into(),
        "hexagon" => "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-f64:64:64-\
            v32:32:32-v64:64:64-v512:512:512-v1024:1024:1024-v2048:2048:2048"
            .into(),
        _ => return None,
    })
}
