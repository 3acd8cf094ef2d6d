//! Writes random functions whose behaviour is defined for every input.
//!
//! Values come from a few plain parameters and from memory, and results go to memory. So odd types stay out of the
//! signatures that a machine must know, on which versions of llc disagree.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

use fastrand::Rng;
use litdiff_machines::Target;

use super::types::{Ty, one_of};

/// The bytes behind `%in`.
const INPUT_BYTES: u32 = 256;
const PARAMS: [Ty; 4] = [Ty::int(32), Ty::int(64), Ty::float(32), Ty::int(32)];

/// What a target can take.
pub(super) struct Profile {
    /// The widths of floats.
    pub(super) formats: &'static [u32],
    /// The type of a pointer to the input or the output.
    pub(super) pointer: &'static str,
    /// The address space of the frame, as it follows `ptr` and an `alloca`.
    pub(super) stack: &'static str,
    pub(super) is_gpu: bool,
    /// The share of functions that are kernels, in quarters.
    kernels: u8,
}

impl Profile {
    pub(super) fn new(target: &Target, llvm_version: Option<u32>) -> Profile {
        let is_amd = target.arch() == "amdgcn";
        let is_gpu = is_amd || target.arch().starts_with("nvptx");
        // Older versions round `half` only when they store it, or pass it to the library in another way.
        let has_half = llvm_version.is_none_or(|version| version >= 22);
        Profile {
            formats: &[16, 32, 32, 64, 64][usize::from(!has_half)..],
            pointer: if is_gpu { "ptr addrspace(1)" } else { "ptr" },
            stack: if is_amd { " addrspace(5)" } else { "" },
            is_gpu,
            kernels: if target.cpu == "SI" { 4 } else { 2 * u8::from(is_amd) },
        }
    }

    pub(super) fn has_calls(&self) -> bool {
        self.kernels < 4
    }
}

#[derive(Clone)]
pub(super) struct Value {
    pub(super) ty: Ty,
    /// A name or a constant.
    pub(super) text: String,
}

/// With its type, as an operand.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.text)
    }
}

pub(super) struct Writer<'a> {
    pub(super) profile: &'a Profile,
    pub(super) rng: Rng,
    /// The values that dominate the current place, the latest last.
    pub(super) values: Vec<Value>,
    /// The label of the current block.
    pub(super) block: String,
    pub(super) allocas: String,
    pub(super) body: String,
    /// The declarations and the helper functions that the module needs.
    pub(super) globals: &'a mut BTreeSet<String>,
    /// The bytes behind `%out` that have been written.
    output_bytes: u32,
    names: u32,
}

/// The functions `@fN` with these numbers. Each depends only on the seed and its number.
pub(super) fn module(profile: &Profile, seed: u64, numbers: Range<u64>) -> String {
    let mut globals = BTreeSet::new();
    let function = |number: u64| {
        let rng = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ Rng::with_seed(number).u64(..).rotate_left(32));
        let (values, block, allocas, body) = (Vec::new(), "entry".into(), String::new(), String::new());
        Writer { profile, rng, values, block, allocas, body, globals: &mut globals, output_bytes: 0, names: 0 }
            .function(number)
    };
    let functions: String = numbers.map(function).collect();
    globals.into_iter().fold(functions, |text, global| text + &global + "\n")
}

impl Writer<'_> {
    fn function(mut self, number: u64) -> String {
        let params: Vec<_> =
            PARAMS.iter().zip('a'..).map(|(&ty, name)| Value { ty, text: format!("%{name}") }).collect();
        self.values.clone_from(&params);
        let is_kernel = self.rng.u8(..4) < self.profile.kernels;
        // Most functions dwell on one type, so that its operations meet.
        let favourite = self.random_type();
        let first = self.load(favourite);
        self.values.push(first);
        let length = self.rng.usize(1..9);
        self.statements(length, 2);
        for value in self.values.clone().iter().skip(params.len()).rev().take(2) {
            self.store(value);
        }
        let result = (!is_kernel).then(|| one_of(&mut self.rng, &PARAMS)).map(|ty| self.operand(ty));
        self.line(format_args!("ret {}", result.as_ref().map_or("void".into(), Value::to_string)));
        let start = result.map_or("amdgpu_kernel void".into(), |result| result.ty.to_string());
        let (params, pointer) =
            (params.iter().map(Value::to_string).collect::<Vec<_>>().join(", "), self.profile.pointer);
        let Writer { allocas, body, .. } = self;
        format!(
            "define {start} @f{number}({pointer} noalias %in, {pointer} noalias %out, {params}) nounwind {{\nentry:\n{allocas}{body}}}\n\n"
        )
    }

    pub(super) fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        one_of(&mut self.rng, choices)
    }

    fn random_type(&mut self) -> Ty {
        Ty::random(&mut self.rng, self.profile.formats)
    }

    pub(super) fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub(super) fn line(&mut self, text: fmt::Arguments<'_>) {
        self.body += &format!("  {text}\n");
    }

    /// Appends an instruction, and gives the name of its result.
    fn named(&mut self, instruction: fmt::Arguments<'_>) -> String {
        let name = self.name("%v");
        self.line(format_args!("{name} = {instruction}"));
        name
    }

    pub(super) fn emit(&mut self, ty: Ty, instruction: fmt::Arguments<'_>) -> Value {
        Value { ty, text: self.named(instruction) }
    }

    /// Mostly one of the latest.
    pub(super) fn recent(&mut self) -> Value {
        let reach = self.one_of(&[1, 1, 2, 4, usize::MAX]).min(self.values.len());
        self.values[self.values.len() - 1 - self.rng.usize(..reach)].clone()
    }

    /// An earlier value, a constant, or a new load.
    pub(super) fn operand(&mut self, ty: Ty) -> Value {
        let earlier: Vec<_> = self.values.iter().filter(|value| value.ty == ty).cloned().collect();
        match self.rng.u8(..4) {
            0 => Value { ty, text: ty.random_constant(&mut self.rng) },
            1 | 2 if !earlier.is_empty() => earlier[self.rng.usize(..earlier.len())].clone(),
            _ => self.load(ty),
        }
    }

    /// A type that is safe in memory, and holds a `ty`: padding bits would not be defined.
    fn in_memory(ty: Ty) -> Ty {
        match ty.lanes {
            _ if ty.is_float => ty,
            Some(_) => ty.of_ints(ty.bits.next_power_of_two().max(8)),
            None => ty.of_ints(ty.bits.next_multiple_of(8)),
        }
    }

    fn address(&mut self, base: &str, offset: u32) -> String {
        let pointer = self.profile.pointer;
        format!("{pointer} {}", self.named(format_args!("getelementptr i8, {pointer} {base}, i32 {offset}")))
    }

    fn alignment(&mut self, ty: Ty) -> u32 {
        let natural = (ty.size() / 8).next_power_of_two().min(16);
        self.one_of(&[1, natural.min(4), natural, natural, natural])
    }

    pub(super) fn load(&mut self, ty: Ty) -> Value {
        let stored = Self::in_memory(ty);
        let align = self.alignment(stored);
        let offset = self.rng.u32(..=(INPUT_BYTES - stored.size() / 8) / align) * align;
        let address = self.address("%in", offset);
        let value = self.emit(stored, format_args!("load {stored}, {address}, align {align}"));
        if stored == ty { value } else { self.emit(ty, format_args!("trunc {value} to {ty}")) }
    }

    pub(super) fn store(&mut self, value: &Value) {
        let (stored, extension) = (Self::in_memory(value.ty), self.one_of(&["zext", "sext"]));
        let value = if stored == value.ty {
            value.clone()
        } else {
            self.emit(stored, format_args!("{extension} {value} to {stored}"))
        };
        let align = self.alignment(stored);
        let offset = self.output_bytes.next_multiple_of(align);
        self.output_bytes = offset + stored.size() / 8;
        let address = self.address("%out", offset);
        self.line(format_args!("store {value}, {address}, align {align}"));
    }

    /// Calls `llvm.NAME`, whose result has the type that `result` spells.
    pub(super) fn call(&mut self, result: &str, name: &str, args: &[&Value]) -> String {
        let list = |spell: fn(&Value) -> String| args.iter().map(|arg| spell(arg)).collect::<Vec<_>>().join(", ");
        self.globals.insert(format!("declare {result} @llvm.{name}({})", list(|arg| arg.ty.to_string())));
        self.named(format_args!("call {result} @llvm.{name}({})", list(Value::to_string)))
    }

    /// An intrinsic whose name and result have the type of its first operand.
    pub(super) fn intrinsic(&mut self, name: &str, args: &[&Value]) -> Value {
        let ty = args[0].ty;
        Value { ty, text: self.call(&ty.to_string(), &format!("{name}.{}", ty.suffix()), args) }
    }
}
