//! What the reader makes of valid text.

use litdiff_ir::*;

const EVERYTHING: &str = include_str!("everything.ll");

fn function<'a>(module: &'a Module, name: &str) -> &'a Function {
    module.globals[module.find_global(name).unwrap()].as_function().unwrap()
}

fn initializer(text: &str) -> ConstKind {
    let module = Module::read(format!("@g = global {text}")).unwrap();
    module.constants[module.globals.values().next().unwrap().as_variable().unwrap().initializer.unwrap()].kind.clone()
}

fn printed(text: &str) -> String {
    Module::read(text).unwrap().to_string()
}

#[test]
fn modules_cross_threads() {
    fn shareable<T: Send + Sync>(_: T) {}
    shareable(Module::default());
}

#[test]
fn printing_is_a_fixed_point() {
    let once = printed(EVERYTHING);
    assert_eq!(printed(&once), once);
    let is_inst =
        |line: &&str| line.starts_with("  ") && !line.contains("i32 2, label") && !line.contains("switch i32");
    let changed: Vec<_> = EVERYTHING.lines().filter(is_inst).filter(|line| !once.contains(line)).collect();
    assert_eq!(changed, ["  %w = insertelement <2 x i32> splat (i32 3), i32 %lane, i64 0"]);
}

#[test]
fn files_as_people_save_them_read_alike() {
    let clean = printed(EVERYTHING);
    assert_eq!(printed(&format!("\u{feff}{}", EVERYTHING.replace('\n', "\r\n"))), clean);
    assert_eq!(printed("; a comment\r@g = global i8 1\r"), printed("@g = global i8 1"));
    assert_eq!(printed(&EVERYTHING.trim_end().replace("\n  ", "\n\t")), clean);
    let latin1 = [b"; caf\xE9\n/* a\nb */", EVERYTHING.as_bytes()].concat();
    assert_eq!(Module::read(latin1).unwrap().to_string(), clean);
}

#[test]
fn ids_follow_the_text_despite_forward_references() {
    let module = Module::read(EVERYTHING).unwrap();
    let names: Vec<_> = module.globals.values().take(4).map(|global| &*global.name).collect();
    assert_eq!(names, ["", "café 1", "late", "outside"]);
    let control = function(&module, "control");
    let blocks: Vec<_> = control.blocks.values().map(|block| block.name.as_deref().unwrap_or("")).collect();
    assert_eq!(blocks, ["", "loop", "resumed", "", "jump", "computed", "pad"]);
    let InstKind::Phi(incoming) = &control.insts[InstId::new(1)].kind else { panic!() };
    assert_eq!(incoming[2], (BlockId::new(2), Value::Inst(InstId::new(2))));
}

#[test]
fn attribute_groups_and_metadata_are_reachable() {
    let module = Module::read(EVERYTHING).unwrap();
    let compute = function(&module, "compute");
    let attrs = &module.attributes[compute.attrs.function];
    assert_eq!((attrs.string("target-cpu"), attrs.int(Attr::AlignStack)), (Some("generic"), Some(16)));
    assert_eq!(attrs.text(Attr::Memory), Some("read, argmem: readwrite"));
    assert!(module.attributes[compute.attrs.param(0)].has(Attr::SignExt));
    assert_eq!(compute.calling_conv, CallingConv::FAST);
    let range = function(&module, "memory").insts.values().find_map(|inst| inst.metadata.get(MdKind::RANGE)).unwrap();
    let number = |operand: &Metadata| module.constants.int(operand.as_const().unwrap()).unwrap().to_u64();
    assert_eq!(number(&module.metadata[range].operands[1]), Some(100));
    assert_eq!(number(module.flag("PIC Level").unwrap()), Some(2));
}

#[test]
fn integers_wrap_to_their_width() {
    for (text, words) in [
        ("i7 -1", &[127][..]),
        ("i8 257", &[1]),
        ("i64 18446744073709551615", &[u64::MAX]),
        ("i65 -2", &[u64::MAX - 1, 1]),
        ("i130 340282366920938463463374607431768211457", &[1, 0, 1]),
        ("i16 u0x8001", &[0x8001]),
        ("i16 zeroinitializer", &[0]),
    ] {
        let ConstKind::Int(int) = initializer(text) else { panic!("{text}") };
        assert_eq!(int.words(), words, "{text}");
    }
    assert_eq!((Int::new(7, 127).to_i64(), Int::new(200, -5).to_i64()), (Some(-1), Some(-5)));
    assert_eq!(Int::new(200, -5).to_u128(), None);
}

#[test]
fn floats_are_their_bits() {
    for (text, bits) in [
        ("half -2.0", 0xC000),
        ("half 0x3E70000000000000", 1),
        ("bfloat 1.0", 0x3F80),
        ("float 0x7FF0000020000000", 0x7F80_0001),
        ("float 0x36A0000000000000", 1),
        ("double -0.0", 1 << 63),
        ("fp128 0xL00000000000000013FFF000000000000", 0x3FFF << 112 | 1),
        ("x86_fp80 0xK3FFF8000000000000000", 0x3FFF_8000 << 48),
    ] {
        assert_eq!(initializer(text), ConstKind::Float(bits), "{text}");
    }
}

#[test]
fn narrowing_agrees_with_the_processor() {
    for bits in (0..u32::MAX).step_by(40_009).filter(|&bits| !f32::from_bits(bits).is_nan()) {
        let double = f64::from(f32::from_bits(bits)).to_bits();
        assert_eq!(FloatType::Float.narrow(double), Some(bits.into()));
        assert_eq!(FloatType::Float.narrow(double + 1), None);
    }
}

#[test]
fn old_spellings_are_upgraded() {
    let text = printed(
        "%node = type { %node*, void (i32)* }
        @g = global i32 0
        declare i32 @llvm.r600.read.tidig.y() readnone
        declare i32 @llvm.amdgcn.workitem.id.y()
        declare void @llvm.memset.p1i8.i64(i8 addrspace(1)*, i8, i64, i32, i1)
        define void @f(i8 addrspace(1)* %p) {
          %id = call i32 @llvm.r600.read.tidig.y()
          %zeros = call i32 @llvm.ctlz.i32(i32 %id)
          call void @llvm.memset.p1i8.i64(i8 addrspace(1)* %p, i8 0, i64 8, i32 4, i1 false)
          call void @llvm.lifetime.end.p0i8(i64 4, i8* bitcast (i32* @g to i8*))
          ret void
        }",
    );
    for line in [
        "%node = type { ptr, ptr }",
        "%id = call i32 @llvm.amdgcn.workitem.id.y()",
        "@llvm.ctlz.i32(i32 %id, i1 false)",
        "(ptr addrspace(1) align 4 %p, i8 0, i64 8, i1 false)",
        "@llvm.lifetime.end.p0i8(ptr @g)",
    ] {
        assert!(text.contains(line), "{line} is not in {text}");
    }
    assert_eq!(text.matches("declare").count(), 4);
}

#[test]
fn an_undeclared_intrinsic_gets_a_declaration_for_each_signature() {
    let text = "define void @f() { call i8 @llvm.smax(i8 1, i8 2) call i64 @llvm.smax(i64 1, i64 2) ret void }";
    let module = Module::read(text).unwrap();
    let declared: Vec<_> = module.functions().skip(1).map(|(_, _, it)| (it.intrinsic, it.ret)).collect();
    assert_eq!(declared, [(Some(Intrinsic::SMax), TypeId::I8), (Some(Intrinsic::SMax), TypeId::I64)]);
}

#[test]
fn the_longest_intrinsic_name_wins() {
    assert_eq!(Intrinsic::from_name("llvm.smul.fix.sat.v2i32"), Some(Intrinsic::SMulFixSat));
    assert_eq!(Intrinsic::from_name("llvm.memcpy.inline.p0.p0.i64"), Some(Intrinsic::MemCpyInline));
    assert_eq!(Intrinsic::from_name("llvm.vector.extract.last.active.v4i32"), Some(Intrinsic::Other));
    assert_eq!(Intrinsic::from_name("smax"), None);
    assert!(has_base_name("llvm.amdgcn.rsq.f32", "llvm.amdgcn.rsq"));
    assert!(!has_base_name("llvm.amdgcn.rsq.clamp.f32", "llvm.amdgcn.rsq"));
}

#[test]
fn debug_information_leaves_no_trace() {
    let module = Module::read(
        r#"define void @f(i32 %x) !dbg !1 {
          #dbg_value(i32 %x, !1, !DIExpression(DW_OP_deref), !1)
          call void @llvm.dbg.value(metadata i32 %x, metadata !1, metadata !DIExpression()), !dbg !1
          ret void, !dbg !1
        }
        declare void @llvm.dbg.value(metadata, metadata, metadata)
        !llvm.dbg.cu = !{!1}
        !1 = distinct !DISubprogram(name: "f)(", flags: DIFlagA | DIFlagB)"#,
    )
    .unwrap();
    assert!(module.had_debug_info);
    assert_eq!(module.to_string(), "\ndefine void @f(i32 %x) {\n  ret void\n}\n");
}

/// Size, alignment and field offsets.
fn layout(triple: &str, ty: &str) -> (u64, u64, Vec<u64>) {
    let module = Module::read(format!("@g = external global {ty}")).unwrap();
    let ty = module.globals.values().next().unwrap().as_variable().unwrap().ty;
    let layouts = Layouts::new(DataLayout::for_triple(triple).unwrap(), &module.types);
    (layouts.alloc_size(ty), layouts.abi_align(ty).bytes(), layouts.field_offsets(ty).to_vec())
}

#[test]
fn layouts_follow_the_target() {
    assert_eq!(layout("x86_64", "{ i8, x86_fp80, i1 }"), (48, 16, vec![0, 16, 32]));
    assert_eq!(layout("x86_64", "<{ i8, i32 }>"), (5, 1, vec![0, 1]));
    assert_eq!(layout("x86_64-linux-gnux32", "[3 x ptr]"), (12, 4, vec![]));
    assert_eq!(layout("aarch64", "i24"), (4, 4, vec![]));
    assert_eq!(layout("s390x-linux", "{ i8, <4 x i32>, i128 }"), (40, 8, vec![0, 8, 24]));
    assert_eq!(layout("amdgcn", "{ ptr addrspace(3), ptr addrspace(1), <3 x i16> }"), (24, 8, vec![0, 8, 16]));
    assert_eq!(layout("nvptx64", "<9 x i1>"), (2, 2, vec![]));
    assert_eq!(layout("hexagon", "{ ptr, i64 }"), (16, 8, vec![0, 8]));
    let sparc = DataLayout::for_triple("sparc").unwrap();
    assert_eq!((sparc.big_endian, sparc.pointer_bits(0)), (true, 32));
    let amdgcn = DataLayout::for_triple("amdgcn--amdhsa").unwrap();
    assert_eq!((amdgcn.pointer_bits(7), amdgcn.index_bits(7), amdgcn.alloca_address_space), (160, 32, 5));
    assert_eq!(DataLayout::for_triple("vax"), None);
}
