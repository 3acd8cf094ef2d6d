//! Moves and logic exist for integers, singles and doubles. A value that goes from one kind of instruction to another
//! loses a cycle, so each takes the kind of its neighbours.

use litdiff_codegen::mir::{Function, Inst, Opcode, Reg};

use crate::features::Features;
use crate::subtarget::Subtarget;
use crate::tables::{self, MACHINE, class};

#[derive(Clone, Copy, PartialEq)]
enum Domain {
    Integer,
    Single,
    Double,
}

/// The values that moves and logic connect.
#[derive(Clone, Copy)]
enum Web {
    Open,
    Settled(Domain),
    PartOf(usize),
}

/// Follows the registers down the page, whatever the branches are: a wrong guess costs only that cycle.
struct Webs {
    webs: Vec<Web>,
    in_register: Vec<usize>,
}

pub(super) fn choose(function: &mut Function, subtarget: Subtarget) {
    if !function.insts().any(|inst| tables::for_singles(inst.opcode).is_some()) {
        return;
    }
    let units = usize::from(MACHINE.unit_count);
    let mut webs = Webs { webs: vec![Web::Open; units], in_register: (0..units).collect() };
    let mut flexible = Vec::new();
    for &block in &function.order {
        for (at, inst) in function.blocks[block].insts.iter().enumerate() {
            flexible.extend(webs.visit(inst).map(|web| (block, at, web)));
        }
    }
    for (block, at, web) in flexible {
        let inst = &mut function.blocks[block].insts[at];
        let lacks_integers = tables::is_logic(inst.opcode)
            && !subtarget.has(Features::AVX2)
            && inst.regs().any(|reg| reg.class == class::VR256);
        let form = match webs.domain(web) {
            Some(Domain::Integer) if !lacks_integers => tables::for_integers,
            Some(Domain::Double) => tables::for_doubles,
            _ => tables::for_singles,
        };
        inst.opcode = form(inst.opcode).unwrap_or(inst.opcode);
    }
}

fn own_domain(opcode: Opcode) -> Option<Domain> {
    let kinds = [
        (tables::on_integers(opcode), Domain::Integer),
        (tables::on_doubles(opcode), Domain::Double),
        (tables::on_singles(opcode), Domain::Single),
    ];
    kinds.into_iter().find_map(|(holds, domain)| holds.then_some(domain))
}

fn vector_units(regs: impl Iterator<Item = Reg>) -> impl Iterator<Item = usize> {
    let is_vector = |reg: &Reg| MACHINE.class(reg.class).bank == MACHINE.class(class::VR128).bank;
    regs.filter(is_vector).filter_map(|reg| Some(reg.unit?.index()))
}

impl Webs {
    /// Gives the instruction's web, if it can follow that.
    fn visit(&mut self, inst: &Inst) -> Option<usize> {
        vector_units(inst.regs()).next()?;
        let (is_flexible, own) = (tables::for_singles(inst.opcode).is_some(), self.webs.len());
        self.webs.push(own_domain(inst.opcode).filter(|_| !is_flexible).map_or(Web::Open, Web::Settled));
        for unit in vector_units(inst.uses()) {
            let web = self.root(self.in_register[unit]);
            match (self.webs[web], self.webs[own]) {
                (Web::Open, _) if web != own && (is_flexible || self.domain(own).is_some()) => {
                    self.webs[web] = Web::PartOf(own)
                }
                (settled @ Web::Settled(_), Web::Open) if is_flexible => self.webs[own] = settled,
                _ => {}
            }
        }
        vector_units(inst.defs()).for_each(|unit| self.in_register[unit] = own);
        is_flexible.then_some(own)
    }

    fn root(&mut self, mut web: usize) -> usize {
        while let Web::PartOf(whole) = self.webs[web] {
            // Halving the path keeps a long chain of moves linear.
            if let further @ Web::PartOf(_) = self.webs[whole] {
                self.webs[web] = further;
            }
            web = whole;
        }
        web
    }

    fn domain(&mut self, web: usize) -> Option<Domain> {
        let root = self.root(web);
        if let Web::Settled(domain) = self.webs[root] { Some(domain) } else { None }
    }
}
