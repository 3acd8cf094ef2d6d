//! What each kind of instruction gives, and when it is undefined.

use super::{check, run};

#[test]
fn integers() {
    check(
        "x86_64",
        "i8 : add i8 200, 100 => 0x2c
        i8 : add nuw i8 200, 100 => poison
        i8 : add nsw i8 200, 100 => 0x2c
        i8 : sub nuw i8 1, 2 => poison
        i8 : mul nsw i8 -128, -1 => poison
        i8 : shl i8 1, 8 => poison
        i8 : shl nsw i8 64, 1 => poison
        i8 : ashr i8 -128, 7 => 0xff
        i8 : lshr exact i8 3, 1 => poison
        i8 : or disjoint i8 3, 1 => poison
        i8 : sdiv i8 -7, 2 => 0xfd
        i8 : srem i8 -7, 2 => 0xff
        i8 : sdiv i8 -128, -1 => undefined: a division that overflows
        i8 : urem i8 1, undef => undefined: a division by zero
        i130 : ashr i130 -4, 1 => 0x3fffffffffffffffffffffffffffffffe
        i1 : icmp slt i200 -1, 0 => 0x1
        i1 : icmp samesign ult i8 -1, 0 => poison
        i4 : trunc nsw i8 8 to i4 => poison
        i16 : zext nneg i8 -1 to i16 => poison
        i11 : call i11 @llvm.fshl.i11(i11 1, i11 0, i11 -1) => 0x2
        i8 : call i8 @llvm.fshr.i8(i8 1, i8 2, i8 8) => 0x2
        i8 : call i8 @llvm.ctlz.i8(i8 0, i1 true) => poison
        i8 : call i8 @llvm.cttz.i8(i8 0, i1 false) => 0x8
        i8 : call i8 @llvm.abs.i8(i8 -128, i1 false) => 0x80
        i5 : call i5 @llvm.bitreverse.i5(i5 3) => 0x18
        i8 : call i8 @llvm.usub.sat.i8(i8 1, i8 2) => 0x0
        i8 : call i8 @llvm.sshl.sat.i8(i8 -65, i8 1) => 0x80
        i2 : call i2 @llvm.scmp.i2.i8(i8 -1, i8 0) => 0x3
        i4 : call i4 @llvm.smul.fix.i4(i4 3, i4 -2, i32 1) => 0xd
        i8 : call i8 @llvm.udiv.fix.sat.i8(i8 255, i8 1, i32 4) => 0xff
        {i2, i1} : call {i2, i1} @llvm.smul.with.overflow.i2(i2 1, i2 -2) => 0x2 0x0
        i8 : call i8 @llvm.vector.reduce.smin.v3i8(<3 x i8> <i8 1, i8 -3, i8 2>) => 0xfd",
    );
}

#[test]
fn open_bits() {
    check(
        "x86_64",
        "i8 : and i8 undef, 15 => 0x?
        i8 : and i8 poison, 0 => poison
        i8 : %x = freeze i8 poison; or i8 %x, 240 => 0xf?
        i16 : %x = shl i16 undef, 8; add i16 %x, 5 => 0x??05
        i1 : %x = zext i4 undef to i8; icmp ult i8 %x, 16 => 0x1
        i1 : icmp eq i8 undef, 3 => 0x?
        i8 : select i1 undef, i8 16, i8 17 => 0x1?
        i8 : select i1 true, i8 1, i8 poison => 0x1
        i8 : br i1 undef, label %a, label %a; a:; add i8 0, 0 => undefined: a branch on an undefined value
        <2 x i8> : shufflevector <2 x i8> <i8 1, i8 2>, <2 x i8> poison, <2 x i32> <i32 1, i32 poison> => 0x2 poison
        i8 : extractelement <2 x i8> zeroinitializer, i32 2 => poison
        <2 x i16> : bitcast <4 x i8> <i8 1, i8 poison, i8 2, i8 undef> to <2 x i16> => poison 0x??02
        i8 : extractvalue {i1, [2 x i8]} {i1 0, [2 x i8] [i8 4, i8 5]}, 1, 1 => 0x5
        i1 : %c = call i32 @memcmp(ptr @text, ptr getelementptr (i8, ptr @text, i64 2), i64 2); icmp slt i32 %c, 0 => 0x1
        i1 : %c = call i32 @memcmp(ptr getelementptr (i8, ptr @text, i64 2), ptr @text, i64 2); icmp sgt i32 %c, 0 => 0x1
        i1 : %c = call i32 @memcmp(ptr getelementptr (i8, ptr @text, i64 2), ptr @text, i64 2); icmp eq i32 %c, 1 => 0x?",
    );
}

#[test]
fn floats() {
    check(
        "x86_64",
        "half : fadd half 2048.0, 1.0 => 0x6800
        float : fdiv float 1.0, 3.0 => 0x3eaaaaab
        double : frem double -7.0, 2.0 => 0xbff0000000000000
        float : fdiv float 0.0, 0.0 => 0x?f??????
        i1 : %x = fdiv float 0.0, 0.0; %y = fadd float %x, 1.0; fcmp uno float %y, 0.0 => 0x1
        float : fdiv nnan float 0.0, 0.0 => poison
        float : fadd nsz float 1.0, -1.0 => 0x?0000000
        float : fadd reassoc float 1.0, 2.0 => 0x40400000
        float : fadd reassoc float 0x4630000000000000, 2.0 => poison
        float : fdiv arcp float 1.0, 3.0 => 0x3eaaaaa?
        float : call fast float @llvm.sqrt.f32(float 2.0) => 0x3fb?????
        float : call float @llvm.minnum.f32(float 0.0, float -0.0) => 0x?0000000
        float : call float @llvm.minimum.f32(float 0.0, float -0.0) => 0x80000000
        float : call float @llvm.maxnum.f32(float 0x7ff8000000000000, float 1.0) => 0x3f800000
        float : call float @llvm.fma.f32(float 4097.0, float 4097.0, float -16785408.0) => 0x3f800000
        float : call float @llvm.fmuladd.f32(float 4097.0, float 4097.0, float -16785408.0) => 0x???00000
        float : call float @llvm.round.f32(float -2.5) => 0xc0400000
        float : call float @llvm.roundeven.f32(float -2.5) => 0xc0000000
        fp128 : %x = sitofp i8 2 to fp128; call fp128 @llvm.sqrt.f128(fp128 %x) => 0x3fff6a09e667f3bcc908b2fb1366ea95
        x86_fp80 : uitofp i64 -1 to x86_fp80 => 0x403effffffffffffffff
        i8 : fptoui float -0.5 to i8 => 0x0
        i8 : fptosi float 128.0 to i8 => poison
        i8 : call i8 @llvm.fptosi.sat.i8.f32(float -300.0) => 0x80
        i140 : fptoui double 0x4880000000000000 to i140 => 0x20000000000000000000000000000000000
        float : uitofp i200 -1 to float => 0x7f800000
        i1 : call i1 @llvm.is.fpclass.f32(float -0.0, i32 32) => 0x1
        {float, i32} : call {float, i32} @llvm.frexp.f32.i32(float 8.0) => 0x3f000000 0x4",
    );
}

#[test]
fn denormals_may_be_flushed_only_where_the_function_says_so() {
    let text = |mode| {
        format!(
            "define float @f() \"denormal-fp-math-f32\"=\"{mode}\" {{\n%x = fmul float 0x36a0000000000000, 2.0\nret float %x\n}}"
        )
    };
    assert_eq!(run("amdgcn", &text("ieee,ieee"), false), "0x2");
    assert_eq!(run("amdgcn", &text("preserve-sign,preserve-sign"), false), "0x?");
}

#[test]
fn memory() {
    check(
        "x86_64",
        "i8 : %p = alloca i32; store i32 258, ptr %p; load i8, ptr %p => 0x2
        i16 : %p = alloca i16; store i8 1, ptr %p; load i16, ptr %p => 0x??01
        i8 : %p = alloca i8; store <3 x i1> <i1 1, i1 0, i1 0>, ptr %p; %x = load i8, ptr %p; and i8 %x, 7 => 0x1
        i32 : %p = alloca i16; load i32, ptr %p, align 1 => undefined: an access outside any object
        i16 : %p = alloca i32; %q = getelementptr i8, ptr %p, i64 1; load i16, ptr %q => undefined: a misaligned access
        i8 : store i8 0, ptr @text; load i8, ptr @text => undefined: a store to a constant
        i8 : load i8, ptr null => undefined: an access outside any object
        i8 : %p = alloca ptr; store ptr @text, ptr %p; %q = load ptr, ptr %p; load i8, ptr %q => 0x61
        i16 : %p = alloca i8; ptrtoint ptr %p to i16 => 0x????
        i8 : %p = alloca i8; store i8 5, ptr %p; atomicrmw uinc_wrap ptr %p, i8 5 seq_cst; load i8, ptr %p => 0x0
        {i8, i1} : %p = alloca i8; store i8 5, ptr %p; cmpxchg ptr %p, i8 4, i8 6 seq_cst seq_cst => 0x5 0x0
        i8 : load i8, ptr @text, !range !{i8 0, i8 2} => poison
        i8 : br label %a; a:; br label %a; b:; add i8 0, 0 => no input found that finishes within the step limit",
    );
    check(
        "s390x",
        "i8 : %p = alloca i32; store i32 258, ptr %p; load i8, ptr %p => 0x0
        <3 x i1> : bitcast i3 4 to <3 x i1> => 0x1 0x0 0x0
        i16 : bitcast <2 x i8> <i8 1, i8 2> to i16 => 0x102",
    );
}

#[test]
fn items_see_each_other_only_across_a_barrier() {
    let text = |barrier| {
        format!(
            "define i32 @f(ptr %p) {{
              %id = call i32 @llvm.amdgcn.workitem.id.x()
              %own = getelementptr i32, ptr %p, i32 %id
              store i32 %id, ptr %own
              {barrier}
              %flipped = xor i32 %id, 1
              %other = getelementptr i32, ptr %p, i32 %flipped
              %x = load i32, ptr %other
              ret i32 %x
            }}"
        )
    };
    assert_eq!(run("amdgcn", &text("call void @llvm.amdgcn.s.barrier()"), true), "0x2");
    assert_eq!(run("amdgcn", &text(""), true), "undefined: work items race");
}

#[test]
fn a_library_call_with_too_wide_a_size_has_no_meaning() {
    let call = "i32 : call i32 @memcmp(ptr @text, ptr @text, i64 2)";
    check("sparcv9", &format!("{call} => 0x0"));
    check("sparc", &format!("{call} => the interpreter lacks the library function memcmp"));
}

#[test]
fn a_large_power_keeps_its_parity() {
    for (count, sign) in [(-2147483647, "0xbf"), (2147483646, "0x3f")] {
        let text =
            format!("define float @f() {{ %r = call float @llvm.powi.f32.i32(float -1.0, i32 {count}) ret float %r }}");
        let result = run("x86_64", &text, false);
        assert!(result.starts_with(sign), "{result}");
    }
}
