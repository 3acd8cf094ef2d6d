//! Random functions on a machine with few registers must pass the checker, and the checker must be able to fail.

use super::{allocate_with_copies, checker, reloads};
use crate::mir::*;
use crate::select::tables::Selector;

const fn class(bank: u8, units: u8, unit_class: Class, members: &'static [Unit]) -> ClassDesc {
    ClassDesc {
        name: "r",
        bank,
        units,
        bytes: 4 * units,
        unit_class,
        members,
        member_set: UnitSet::of(members),
        lowest: members[0],
        names: &["a", "b", "c", "d", "e", "f"],
    }
}

const WORD: Class = Class(0);
const PAIR: Class = Class(1);
const OTHER_BANK: Class = Class(2);
const PLAIN: Opcode = Opcode(3);
const CALL: Opcode = Opcode(4);
const CONSTANT: Opcode = Opcode(5);
const BRANCH: Opcode = Opcode(6);

static MACHINE: Machine = Machine {
    unit_count: 9,
    classes: &[
        class(0, 1, WORD, &[Unit(0), Unit(1), Unit(2), Unit(3), Unit(4), Unit(5)]),
        class(0, 2, WORD, &[Unit(0), Unit(2), Unit(4)]),
        class(1, 1, OTHER_BANK, &[Unit(6), Unit(7), Unit(8)]),
    ],
    instrs: &[
        InstrDesc::generic("COPY"),
        InstrDesc::generic("DEFINE"),
        InstrDesc::generic("MOVE"),
        InstrDesc::generic("PLAIN"),
        InstrDesc {
            defs: &[Unit(0), Unit(1), Unit(2), Unit(3), Unit(6), Unit(7), Unit(8)],
            ..InstrDesc::generic("CALL")
        },
        InstrDesc { is_rematerializable: true, ..InstrDesc::generic("CONSTANT") },
        InstrDesc { is_terminator: true, ..InstrDesc::generic("BRANCH") },
    ],
    print_methods: &[],
    selector: Selector::EMPTY,
};

struct Generator {
    function: Function,
    random: fastrand::Rng,
    /// The registers whose definitions dominate the current place.
    visible: Vec<Reg>,
    insts: Vec<Inst>,
}

impl Generator {
    fn any_class(&mut self) -> Class {
        [WORD, WORD, WORD, PAIR, OTHER_BANK][self.random.usize(..5)]
    }

    fn emit(&mut self, opcode: Opcode, class: Class, role: Role, unit: Option<Unit>, inputs: &[Reg]) -> Reg {
        let result = self.function.new_reg(class);
        self.insts.push(Inst::new(opcode, [Reg { role, unit, ..result }].iter().chain(inputs).map(|&reg| reg.into())));
        self.visible.push(result);
        result
    }

    fn pick(&mut self, class: Class) -> Reg {
        let fits = |reg: &&Reg| reg.class == class || (reg.class, class) == (PAIR, WORD);
        match self.random.choice(self.visible.iter().filter(fits).collect::<Vec<_>>()) {
            Some(&reg) if reg.class == class => reg,
            Some(&pair) => pair.part(WORD, self.random.u8(..2)),
            None => self.emit(CONSTANT, class, Role::Def, None, &[]),
        }
    }

    fn inst(&mut self) {
        let class = self.any_class();
        let ([x, y], own, foreign) = ([self.pick(WORD), self.pick(WORD)], self.pick(class), self.pick(OTHER_BANK));
        let fixed = |reg: Reg, unit| Reg { unit: Some(Unit(unit)), ..reg };
        let argument = self.random.u16(..2);
        match self.random.u8(..9) {
            0 => self.emit(CONSTANT, class, Role::Def, None, &[]),
            1 => self.emit(PLAIN, class, Role::Def, None, &[own.with_role(Role::Tied(0)), x]),
            2 => self.emit(PLAIN, class, Role::EarlyDef, None, &[x]),
            3 => self.emit(CALL, WORD, Role::Def, Some(Unit(0)), &[fixed(x, argument), fixed(y, 1 - argument)]),
            4 => self.emit(PLAIN, WORD, Role::Def, None, &[x.with_role(Role::Tied(0)), fixed(y, 1)]),
            5 => self.emit(Opcode::COPY, PAIR, Role::Def, None, &[x, y]),
            6 => self.emit(
                Opcode::COPY,
                [WORD, OTHER_BANK][usize::from(argument)],
                Role::Def,
                None,
                &[[x, foreign][self.function.vregs.len() % 2]],
            ),
            _ => self.emit(PLAIN, class, Role::Def, None, &[own, x]),
        };
    }
}

/// Each block falls into the next and may branch anywhere. It sees the entry's values, and those of the blocks
/// since the last that a branch leads to.
fn random_function(seed: u64) -> Function {
    let mut g = Generator {
        function: Function::new(&MACHINE),
        random: fastrand::Rng::with_seed(seed),
        visible: Vec::new(),
        insts: Vec::new(),
    };
    let count = g.random.usize(1..7);
    for position in 0..count {
        let classes: Vec<Class> = (0..g.random.usize(..7) * position.min(1)).map(|_| g.any_class()).collect();
        let params = classes.into_iter().map(|class| g.function.vregs.push(class)).collect();
        let block = g.function.blocks.push(Block { params, ..Block::default() });
        g.function.order.push(block);
    }
    let order = g.function.order.clone();
    let branches: Vec<Option<BlockId>> =
        (0..count).map(|_| g.random.choice(&order[1..]).copied().filter(|_| g.random.bool())).collect();
    let mut from_entry = 0;
    for (position, &block) in order.iter().enumerate() {
        if branches.contains(&Some(block)) {
            g.visible.truncate(from_entry);
        }
        let whole = |&vreg: &VReg| Reg {
            vreg: vreg.into(),
            unit: None,
            class: g.function.vregs[vreg],
            offset: 0,
            role: Role::Use,
        };
        g.visible.extend(g.function.blocks[block].params.iter().map(whole));
        (0..g.random.usize(..12)).for_each(|_| g.inst());
        for target in branches[position].into_iter().chain(order.get(position + 1).copied()) {
            let classes: Vec<Class> =
                g.function.blocks[target].params.iter().map(|&param| g.function.vregs[param]).collect();
            let args = classes.into_iter().map(|class| g.pick(class)).collect();
            g.function.blocks[block].successors.push(Edge { target, args });
        }
        if branches[position].is_some() && !seed.is_multiple_of(4) {
            let condition = g.pick(WORD);
            g.insts.push(Inst::new(BRANCH, [condition.into()]));
        }
        g.function.blocks[block].insts = std::mem::take(&mut g.insts);
        from_entry = if position == 0 { g.visible.len() } else { from_entry };
    }
    g.function
}

fn allocated(seed: u64) -> Function {
    let mut function = random_function(seed);
    allocate_with_copies(&mut function, UnitSet::default())
        .unwrap_or_else(|error| panic!("seed {seed}: {error:?}\n{function}"));
    function
}

#[test]
fn random_functions_pass_the_checker() {
    for seed in 0..4000 {
        let mut function = allocated(seed);
        if seed % 2 == 1 {
            reloads::drop_needless(&mut function);
        }
        checker::check(&function)
            .unwrap_or_else(|fault| panic!("seed {seed}: {fault}\n{}\n{function}", random_function(seed)));
    }
}

#[test]
fn the_checker_notices_a_wrong_input_or_a_lost_reload() {
    let mut faults = 0;
    for seed in 0..200 {
        let mut function = allocated(seed);
        let is_reload = |inst: &Inst| inst.opcode == Opcode::MOVE && matches!(inst.operands[1], Operand::Slot(..));
        let feeds = |pair: &[Inst]| {
            is_reload(&pair[0])
                && pair[1].opcode == CALL
                && pair[1].uses().any(|used| used.unit == pair[0].regs().next().unwrap().unit)
        };
        let insts = &mut function.blocks[function.order[0]].insts;
        let Some(reload) = insts.windows(2).position(feeds) else { continue };
        // Wiping the register out stands for a reload that is missing, or that another overwrites.
        insts[reload] = Inst::new(PLAIN, [insts[reload].operands[0]]);
        assert!(checker::check(&function).unwrap_err().contains("does not hold its value"), "seed {seed}");
        faults += 1;
    }
    assert!(faults > 5);
}

#[test]
fn a_loop_counter_needs_no_moves() {
    let mut g = Generator {
        function: Function::new(&MACHINE),
        random: fastrand::Rng::with_seed(0),
        visible: Vec::new(),
        insts: Vec::new(),
    };
    let counter = g.function.new_reg(WORD);
    let [entry, body, exit] = [0; 3].map(|_| g.function.blocks.push(Block::default()));
    let edge = |target, args: &[Reg]| Edge { target, args: args.into() };
    let start = g.emit(CONSTANT, WORD, Role::Def, None, &[]);
    g.function.blocks[entry] = Block {
        insts: std::mem::take(&mut g.insts),
        successors: vec![edge(body, &[start])].into(),
        ..Block::default()
    };
    let next = g.emit(PLAIN, WORD, Role::Def, None, &[counter.with_role(Role::Tied(0))]);
    let (params, successors) =
        (counter.vreg.expand().into_iter().collect(), [edge(body, &[next]), edge(exit, &[])].into());
    g.function.blocks[body] = Block { params, insts: std::mem::take(&mut g.insts), successors };
    g.function.blocks[exit].insts.push(Inst::new(CALL, [Reg { unit: Some(Unit(3)), ..next }.into()]));
    g.function.order = vec![entry, body, exit];

    super::allocate(&mut g.function, UnitSet::default(), true).unwrap();
    assert_eq!(g.function.insts().map(|inst| inst.opcode).collect::<Vec<_>>(), [CONSTANT, PLAIN, CALL]);
}
