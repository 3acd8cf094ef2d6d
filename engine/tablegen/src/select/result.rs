//! The result of a pattern: what is emitted for a match.

use std::ops::RangeBounds;

use super::expr::{Dag, Expr, Fields};
use super::model::{Model, Operand};
use super::types::TypeSet;
use crate::Record;

type Result<T> = std::result::Result<T, String>;

/// In the order of emission: operands first.
#[derive(Clone)]
pub(super) enum Item<'a> {
    /// What the source matched under this name, with the code that transforms it, if any.
    Named(&'a str, Option<&'a str>),
    /// One of the engine's `Emit`s, as Rust.
    Ready(String),
}

/// What a part of a result leaves on the stack.
#[derive(Clone, Copy)]
enum Yield<'a> {
    Register(usize),
    Named(&'a str),
    Physical(Record<'a>),
    Immediate,
    Nothing,
}

#[derive(Default)]
pub(super) struct Program<'a> {
    pub(super) items: Vec<Item<'a>>,
    /// The types that instructions accept for the names that they read.
    pub(super) uses: Vec<(&'a str, TypeSet)>,
    /// The names that stand where no register may.
    pub(super) immediates: Vec<&'a str>,
    /// The types that the result may have; `None` if it gives no value.
    pub(super) types: Option<TypeSet>,
    pub(super) instructions: usize,
    /// Whether the last instruction writes a register that is no operand.
    pub(super) sets_flags: bool,
}

impl<'a> Program<'a> {
    pub(super) fn names(&self) -> impl Iterator<Item = &'a str> {
        self.items.iter().filter_map(|item| if let Item::Named(name, _) = *item { Some(name) } else { None })
    }
}

/// `width` says how many operands a name stands for, or `None` if the source lacks it.
pub(super) fn compile<'a>(
    model: &Model<'a>,
    result: &Expr<'a>,
    width: &dyn Fn(&str) -> Option<usize>,
) -> Result<Program<'a>> {
    let mut compiler = Compiler { model, width, program: Program::default() };
    compiler.program.types = match compiler.value(None, result)?[..] {
        [Yield::Register(class)] => Some(model.classes[class].types),
        [Yield::Named(_)] => Some(TypeSet::MAX),
        _ => None,
    };
    Ok(compiler.program)
}

struct Compiler<'m, 'a> {
    model: &'m Model<'a>,
    width: &'m dyn Fn(&str) -> Option<usize>,
    program: Program<'a>,
}

impl<'a> Compiler<'_, 'a> {
    fn push(&mut self, emit: String, yields: Yield<'a>) -> Result<Vec<Yield<'a>>> {
        self.program.items.push(Item::Ready(emit));
        Ok(vec![yields])
    }

    fn named(&mut self, name: &'a str, transform: Option<&'a str>) -> Result<Vec<Yield<'a>>> {
        let width = (self.width)(name).ok_or_else(|| format!("the source does not define ${name}"))?;
        self.program.items.push(Item::Named(name, transform));
        Ok(vec![Yield::Named(name); width])
    }

    fn value(&mut self, name: Option<&'a str>, value: &Expr<'a>) -> Result<Vec<Yield<'a>>> {
        match (name, value) {
            (_, Expr::Dag(dag)) => self.dag(dag),
            (Some(name), _) => self.named(name, None),
            (_, Expr::Int(number)) => self.push(format!("Emit::Imm({number})"), Yield::Immediate),
            (_, &Expr::Def(def)) if def.name() == "taken" => self.push("Emit::Taken".into(), Yield::Immediate),
            (_, &Expr::Def(def)) if def.name() == "pooled" => self.push("Emit::Pooled".into(), Yield::Immediate),
            (_, &Expr::Def(def)) if def.is_a("CondCode") => self.value(None, &def.expr("Code")),
            (_, &Expr::Def(def)) if def.is_a("Register") => self.push(String::new(), Yield::Physical(def)),
            (_, &Expr::Def(def)) if def.is_a("Instruction") => self.instruction(def, &[], "Inst"),
            _ => Err(format!("'{value}' cannot be emitted")),
        }
    }

    fn class(&self, value: &Expr<'a>) -> Result<usize> {
        value.def().and_then(|def| self.model.class_of(def)).ok_or_else(|| format!("'{value}' is not a register class"))
    }

    /// One operand that must be in a register.
    fn register(&mut self, (name, value): &(Option<&'a str>, Expr<'a>)) -> Result<Yield<'a>> {
        match self.value(*name, value)?[..] {
            [register @ (Yield::Register(_) | Yield::Named(_))] => Ok(register),
            _ => Err(format!("'{value}' is not in a register")),
        }
    }

    fn units(&self, part: Yield<'a>) -> Option<usize> {
        if let Yield::Register(class) = part { Some(self.model.classes[class].units) } else { None }
    }

    /// A matched value has no class yet, so it must have a type that some class of a fitting width holds.
    fn require_units(&mut self, part: Yield<'a>, units: impl RangeBounds<usize>) {
        if let Yield::Named(name) = part {
            let fitting = self.model.classes.iter().filter(|class| units.contains(&class.units));
            self.program.uses.push((name, fitting.fold(0, |types, class| types | class.types)));
        }
    }

    fn sequence(&mut self, class: usize, parts: &[(Option<&'a str>, Expr<'a>)]) -> Result<Vec<Yield<'a>>> {
        let whole = &self.model.classes[class];
        let parts = parts.iter().map(|part| self.register(part)).collect::<Result<Vec<_>>>()?;
        let named = parts.iter().filter(|&&part| self.units(part).is_none()).count();
        let least: usize = parts.iter().map(|&part| self.units(part).unwrap_or(1)).sum();
        let Some(spare) = whole.units.checked_sub(least).filter(|&spare| spare == 0 || named > 0) else {
            return Err(format!("the parts do not add up to a {}", whole.def.name()));
        };
        let narrowest = if named == 1 { 1 + spare } else { 1 };
        parts.iter().for_each(|&part| self.require_units(part, narrowest..=1 + spare));
        self.push(format!("Emit::Sequence(Class({class}), {})", parts.len()), Yield::Register(class))
    }

    fn dag(&mut self, Dag { operator, args }: &Dag<'a>) -> Result<Vec<Yield<'a>>> {
        let classes = &self.model.classes;
        match (operator.name(), &args[..]) {
            _ if operator.is_a("Instruction") => self.instruction(*operator, args, "Inst"),
            (_, [(name, value)]) if operator.is_a("ValueType") => {
                self.program.uses.extend(name.map(|name| (name, self.model.types.of(&[*operator]))));
                self.value(*name, value)
            }
            (_, [(Some(name), _)]) if operator.is_a("SDNodeXForm") => {
                self.program.immediates.push(name);
                self.named(name, Some(operator.string("XFormFunction").map_err(|error| error.message)?.trim()))?;
                Ok(vec![Yield::Immediate])
            }
            ("IMPLICIT_DEF", [(_, class)]) => {
                let class = self.class(class)?;
                self.push(format!("Emit::Undefined(Class({class}))"), Yield::Register(class))
            }
            ("COPY_TO_REGCLASS", [value, (_, class)]) => {
                let (_, class) = (self.register(value)?, self.class(class)?);
                self.push(format!("Emit::Fit(Class({class}))"), Yield::Register(class))
            }
            ("EXTRACT_SUBREG", [value, (_, class), (_, index)]) => {
                let (whole, class) = (self.register(value)?, self.class(class)?);
                let offset = index
                    .def()
                    .and_then(|index| index.index("Offset").ok())
                    .ok_or(format!("'{index}' is not a SubRegIndex"))?;
                if self.units(whole).is_some_and(|units| offset + classes[class].units > units) {
                    return Err(format!("'{index}' lies outside the register"));
                }
                self.require_units(whole, offset + classes[class].units..);
                self.push(format!("Emit::Part(Class({class}), {offset})"), Yield::Register(class))
            }
            ("REG_SEQUENCE", [(_, class), parts @ ..]) => self.sequence(self.class(class)?, parts),
            (name, _) => Err(format!("'{name}' with {} operands cannot be emitted", args.len())),
        }
    }

    /// `how` is the variant of `Emit`.
    fn instruction(
        &mut self,
        def: Record<'a>,
        args: &[(Option<&'a str>, Expr<'a>)],
        how: &str,
    ) -> Result<Vec<Yield<'a>>> {
        let instruction = &self.model.instructions[self.model.index(def)];
        let mut given = 0;
        for (position, (name, value)) in args.iter().enumerate() {
            if let Expr::Dag(flags) = value
                && given == instruction.inputs.len()
                && position + 1 == args.len()
                && sets_flags_of(flags.operator, def)
            {
                self.instruction(flags.operator, &flags.args, "Flags")?;
                continue;
            }
            for yielded in self.value(*name, value)? {
                if let Some(operand) = instruction.inputs.get(given) {
                    self.pass(yielded, operand)
                        .map_err(|fault| format!("input {} of {} {fault}", given + 1, def.name()))?;
                }
                given += 1;
            }
        }
        if given != instruction.inputs.len() {
            return Err(format!("{} takes {} inputs, not {given}", def.name(), instruction.inputs.len()));
        }
        self.program.instructions += 1;
        self.program.sets_flags = def.defs("Defs").is_ok_and(|registers| !registers.is_empty());
        let result =
            instruction.results.first().and_then(|result| result.class).map_or(Yield::Nothing, Yield::Register);
        self.push(format!("Emit::{how}(op::{}, {given})", def.name().to_uppercase()), result)
    }

    fn pass(&mut self, yielded: Yield<'a>, operand: &Operand<'a>) -> Result<()> {
        let classes = &self.model.classes;
        match (yielded, operand.class.map(|class| &classes[class])) {
            (Yield::Named(name), Some(class)) => self.program.uses.push((name, class.types)),
            (Yield::Named(name), None) => self.program.immediates.push(name),
            (Yield::Register(given), Some(class)) if classes[given].types & class.types == 0 => {
                return Err(format!(
                    "is a {}, which shares no type with {}",
                    class.def.name(),
                    classes[given].def.name()
                ));
            }
            (Yield::Physical(register), Some(wanted)) => {
                let holds =
                    |&class: &usize| classes[class].units == wanted.units && classes[class].members.contains(&register);
                let class = operand.class.into_iter().chain(0..classes.len()).find(holds);
                let class =
                    class.ok_or_else(|| format!("is {}, which no class of its width holds", register.name()))?;
                self.program.items.pop();
                self.program
                    .items
                    .push(Item::Ready(format!("Emit::Physical(Class({class}), Unit({}))", self.model.index(register))));
            }
            (Yield::Register(_) | Yield::Physical(_), None) => return Err("must not be a register".into()),
            (Yield::Nothing, _) => return Err("is an instruction without a result".into()),
            (Yield::Register(_) | Yield::Immediate, _) => {}
        }
        Ok(())
    }
}

fn sets_flags_of(setter: Record<'_>, reader: Record<'_>) -> bool {
    let (written, read) = (setter.defs("Defs").unwrap_or_default(), reader.defs("Uses").unwrap_or_default());
    written.iter().any(|register| read.iter().any(|other| other.name() == register.name()))
}
