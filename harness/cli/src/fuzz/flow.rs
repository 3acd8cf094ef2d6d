//! Random statements: operations, branches, loops, trips through the frame, and calls.

use super::types::Ty;
use super::writer::{Value, Writer};

const WORD: Ty = Ty::int(32);

impl Writer<'_> {
    /// `depth` is how many more branches and loops may nest.
    pub(super) fn statements(&mut self, count: usize, depth: u32) {
        for _ in 0..count {
            let x = self.recent();
            let value = match self.rng.u8(..40) {
                0 | 1 if depth > 0 => self.branches(&x, depth - 1),
                2 if depth > 0 => self.repeat(&x, depth - 1),
                3 => self.through_frame(&x),
                4 if self.profile.has_calls() => self.through_call(&x),
                5 if !self.profile.is_gpu => self.call_outside(),
                6 => {
                    self.store(&x);
                    continue;
                }
                _ => self.operation(&x),
            };
            self.values.push(value);
        }
    }

    fn start_block(&mut self, label: &str) {
        self.body += &format!("{label}:\n");
        self.block = label.into();
    }

    /// Some statements whose values stay inside, but for one of this type.
    fn nested(&mut self, ty: Ty, depth: u32) -> Value {
        let (outer, count) = (self.values.len(), self.rng.usize(..4));
        self.statements(count, depth);
        let inner = self.values.split_off(outer);
        inner.into_iter().rfind(|value| value.ty == ty).unwrap_or_else(|| self.operand(ty))
    }

    /// An `if` or a `switch`, and the phi that joins its arms.
    fn branches(&mut self, x: &Value, depth: u32) -> Value {
        let (join, count) = (self.name("join"), self.one_of(&[2, 2, 2, 3, 6]));
        let arms: Vec<_> = (0..count).map(|_| self.name("arm")).collect();
        if let [then, otherwise] = &arms[..] {
            let scalar = if x.ty.lanes.is_none() { x.clone() } else { self.operand(x.ty.lane()) };
            let test = self.compare(&scalar).0;
            self.line(format_args!("br {test}, label %{then}, label %{otherwise}"));
        } else {
            let ty = Ty::int(self.one_of(&[5, 8, 32, 64]));
            let (any, step) = (self.load(ty), self.one_of(&[1, 1, 3]));
            let key = self.emit(ty, format_args!("and {any}, 15"));
            let cases: String =
                arms[1..].iter().zip(0..).map(|(arm, case)| format!(" {ty} {}, label %{arm}", case * step)).collect();
            self.line(format_args!("switch {key}, label %{} [{cases} ]", arms[0]));
        }
        let mut incoming = Vec::new();
        for arm in &arms {
            self.start_block(arm);
            incoming.push(format!("[ {}, %{} ]", self.nested(x.ty, depth).text, self.block));
            self.line(format_args!("br label %{join}"));
        }
        self.start_block(&join);
        self.emit(x.ty, format_args!("phi {} {}", x.ty, incoming.join(", ")))
    }

    /// A loop of up to four rounds that carries a value.
    fn repeat(&mut self, x: &Value, depth: u32) -> Value {
        let [head, latch, exit] = ["loop", "latch", "exit"].map(|stem| self.name(stem));
        let [carried, following] = ["%carried", "%round"].map(|stem| self.name(stem));
        let (any, before) = (self.operand(WORD), self.block.clone());
        let last = self.emit(WORD, format_args!("and {any}, 3"));
        self.line(format_args!("br label %{head}"));
        self.start_block(&head);
        let round = self.emit(WORD, format_args!("phi i32 [ 0, %{before} ], [ {following}, %{latch} ]"));
        let value = self.emit(x.ty, format_args!("phi {} [ {}, %{before} ], [ {carried}, %{latch} ]", x.ty, x.text));
        self.values.extend([round.clone(), value]);
        let next = self.nested(x.ty, depth);
        self.line(format_args!("br label %{latch}"));
        let from = self.block.clone();
        self.start_block(&latch);
        self.line(format_args!("{carried} = phi {} [ {}, %{from} ]", x.ty, next.text));
        self.line(format_args!("{following} = add {round}, 1"));
        let again = self.emit(Ty::int(1), format_args!("icmp ult {round}, {}", last.text));
        self.line(format_args!("br {again}, label %{head}, label %{exit}"));
        self.start_block(&exit);
        Value { ty: x.ty, text: carried }
    }

    /// Stores and loads a value in its own type, however odd.
    fn through_frame(&mut self, x: &Value) -> Value {
        let (slot, stack, align) = (self.name("%slot"), self.profile.stack, self.one_of(&[1, 4, 16]));
        self.allocas +=
            &format!("  {slot} = alloca {}, align {align}{}{stack}\n", x.ty, if stack.is_empty() { "" } else { "," });
        self.line(format_args!("store volatile {x}, ptr{stack} {slot}, align {align}"));
        self.emit(x.ty, format_args!("load volatile {}, ptr{stack} {slot}, align {align}", x.ty))
    }

    /// Passes a value among others to a function of the module, which gives it back.
    fn through_call(&mut self, x: &Value) -> Value {
        let (ty, count, filler) = (x.ty, self.one_of(&[0, 1, 5, 9]), self.one_of(&[WORD, Ty::float(64), x.ty]));
        let name = format!("@last_{count}{}_{}", filler.suffix(), ty.suffix());
        let params = format!("{filler}, ").repeat(count);
        self.globals
            .insert(format!("define internal {ty} {name}({params}{ty} %x) noinline nounwind {{\n  ret {ty} %x\n}}"));
        let args = format!("{}, ", self.operand(filler)).repeat(count);
        self.emit(ty, format_args!("call {ty} {name}({args}{x})"))
    }

    fn call_outside(&mut self) -> Value {
        self.globals.insert("declare i32 @outside(i32, i64)".into());
        let (first, second) = (self.operand(WORD), self.operand(Ty::int(64)));
        self.emit(WORD, format_args!("call i32 @outside({first}, {second})"))
    }
}
