use litdiff_codegen::{Options, Request, Source, Symbols, Ty, legal_but_unselectable};
use litdiff_ir::{DataLayout, Layouts, Module};

#[test]
fn every_legal_operation_has_a_pattern() {
    for (triple, cpu) in
        [("amdgcn", "tahiti"), ("amdgcn", "bonaire"), ("amdgcn-amd-amdhsa", "fiji"), ("amdgcn", "gfx900")]
    {
        let module = &Module::read("define amdgpu_kernel void @k() { ret void }").unwrap();
        let layouts = &Layouts::new(DataLayout::for_triple(triple).unwrap(), &module.types);
        let (symbols, id) = (&Symbols::new(module, false), module.find_global("k").unwrap());
        let backend =
            crate::backend(&Request { triple: triple.into(), cpu: cpu.into(), ..Request::default() }).unwrap();
        let target = backend.target(Source::new(module, layouts, symbols, id).unwrap()).unwrap();
        // The search tries each width of address in every space. Space 6 is gone before legalization.
        let is_in =
            |fault: &String, spaces: &[u16]| spaces.iter().any(|space| fault.contains(&format!("addrspace {space}")));
        let (wrong_width, wide): (Vec<_>, Vec<_>) =
            legal_but_unselectable(&*target, Ty::I64).into_iter().partition(|fault| is_in(fault, &[3, 5, 6]));
        let narrow: Vec<_> =
            legal_but_unselectable(&*target, Ty::I32).into_iter().filter(|fault| is_in(fault, &[3, 5])).collect();
        assert_eq!([wide, narrow].concat(), [""; 0], "on {cpu}");
        // That shows that the search can fail.
        assert!(wrong_width.iter().any(|fault| fault.contains("= ld<")));
    }
}

#[test]
fn what_cannot_be_compiled_is_refused_by_name() {
    let cases = [
        (
            "amdgcn",
            "@big = addrspace(3) global [40000 x i8] poison
          define amdgpu_kernel void @f() { store i8 0, ptr addrspace(3) @big ret void }",
            "40000 bytes of LDS",
        ),
        ("amdgcn", "define i32 @f(ptr %p) { %r = load i32, ptr %p ret i32 %r }", "a load from address space 0"),
        ("amdgcn", "define amdgpu_ps void @f() { ret void }", "the calling convention `amdgpu_ps`"),
        (
            "amdgcn",
            "define double @f(double %x) { %r = call double @llvm.sin.f64(double %x) ret double %r }",
            "`sin`, for which there is no library",
        ),
        (
            "amdgcn",
            "define void @f(i32 %size) {
            %before = call ptr addrspace(5) @llvm.stacksave.p5()
            %array = alloca i32, i32 %size, addrspace(5)
            call void @llvm.stackrestore.p5(ptr addrspace(5) %before)
            ret void
          }",
            "`llvm.stackrestore` in a function whose lanes diverge",
        ),
        (
            "amdgcn-amd-amdhsa",
            r#"define void @f() { ret void }
          !llvm.module.flags = !{!0}
          !0 = !{i32 1, !"amdhsa_code_object_version", i32 300}"#,
            "version 3 of code objects",
        ),
    ];
    for (triple, text, refusal) in cases {
        let (module, layout) = (Module::read(text).unwrap(), DataLayout::for_triple(triple).unwrap());
        let backend = crate::backend(&Request { triple: triple.into(), ..Request::default() }).unwrap();
        let error =
            litdiff_codegen::compile(&module, layout, &*backend, Options::default(), &mut String::new()).unwrap_err();
        assert!(error.to_string().contains(refusal), "{error}");
    }
}
