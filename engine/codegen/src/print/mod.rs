//! Assembly text, spelled as llc spells it.

mod data;
mod initializer;
mod section;
mod symbols;
mod syntax;

use std::fmt::{self, Write};

use cranelift_entity::SecondaryMap;

pub use data::{DataPrinter, variable_alignment};
pub(crate) use initializer::string_literal;
use section::Content;
pub use symbols::Symbols;
pub use syntax::Syntax;

use crate::Source;
use crate::dag::{Base, Interned, Symbol};
use crate::mir::frame::CFI_DIRECTIVES;
use crate::mir::{BlockId, Function, Inst, Opcode, Operand, Reg};

/// The column at which comments start.
const COMMENT_COLUMN: usize = PADDING.len();
const PADDING: &str = "                                        ";

/// Writes one function. It starts and ends in the section `.text`.
pub struct Printer<'a> {
    out: &'a mut String,
    pub source: Source<'a>,
    pub function: &'a Function,
    /// The exponent of the power of two that the first block of a loop is aligned to.
    pub loop_align: u32,
    syntax: &'static Syntax,
    terse: bool,
    /// Labels number the blocks in their final order, and the constants in the order of their use.
    positions: SecondaryMap<BlockId, u32>,
    pool: Interned<u32>,
    /// The comment of the current instruction.
    note: String,
}

impl<'a> Printer<'a> {
    pub(crate) fn new(
        out: &'a mut String,
        source: Source<'a>,
        function: &'a Function,
        syntax: &'static Syntax,
        terse: bool,
    ) -> Self {
        let mut positions = function.per_block();
        function.order.iter().zip(0..).for_each(|(&block, position)| positions[block] = position);
        let symbols = function
            .insts()
            .take_while(|_| !function.annex.pool.is_empty())
            .flat_map(|inst| &inst.operands)
            .filter_map(Operand::symbol);
        let pool = symbols.filter_map(|symbol| if let Base::Pool(index) = symbol.base { Some(index) } else { None });
        Printer {
            out,
            source,
            function,
            loop_align: 0,
            syntax,
            terse,
            positions,
            pool: pool.collect(),
            note: String::new(),
        }
    }

    /// Serves `write!` and `writeln!`, which cannot fail here.
    pub fn write_fmt(&mut self, text: fmt::Arguments<'_>) {
        _ = self.out.write_fmt(text);
    }

    #[inline]
    pub fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }

    /// For a few bytes this beats a call of `memcpy`.
    #[inline]
    fn ascii(&mut self, byte: u8) {
        debug_assert!(byte.is_ascii());
        self.out.push((byte & 0x7f).into());
    }

    fn number(&mut self, number: i64) {
        if let digit @ 0..10 = number {
            return self.ascii(b'0' + digit as u8);
        }
        itoa::Buffer::new().format(number).bytes().for_each(|byte| self.ascii(byte));
    }

    /// Ends the line with a comment, or writes a line that is only a comment.
    pub fn comment(&mut self, text: fmt::Arguments<'_>) {
        let line = &self.out[self.out.bytes().rposition(|byte| byte == b'\n').map_or(0, |newline| newline + 1)..];
        let column = line.chars().fold(0, |column, c| if c == '\t' { column / 8 * 8 + 8 } else { column + 1 });
        if !self.terse {
            let padding = if column == 0 { 0 } else { COMMENT_COLUMN.saturating_sub(column).max(1) };
            self.text(&PADDING[..padding]);
            self.out.extend([self.syntax.comment, " "]);
            let start = self.out.len();
            self.write_fmt(text);
            while let Some(at) = self.out[start..].bytes().position(|byte| matches!(byte, b'\n' | b'\r')) {
                self.out.replace_range(start + at..=start + at, " ");
            }
            self.text("\n");
        } else if column > 0 {
            self.text("\n");
        }
    }

    /// Adds to the comment that follows the current instruction.
    pub fn note(&mut self, text: fmt::Arguments<'_>) {
        _ = self.note.write_fmt(text);
    }

    /// A whole function with its constants, unwinding directives and jump tables.
    pub fn elf_function(&mut self, align: u32) {
        let global = self.source.global;
        let has_section = global.section.is_some() || global.comdat.is_some();
        self.constant_pool();
        if has_section || !self.pool.is_empty() {
            self.code_section();
        }
        self.elf_function_start(align);
        self.unwinding("\t.cfi_startproc\n");
        self.body();
        self.elf_function_end();
        self.unwinding("\t.cfi_endproc\n");
        if self.jump_tables() || has_section {
            self.text("\t.text\n");
        }
        if !self.terse {
            let marker = self.syntax.comment;
            self.out.extend([PADDING, marker, " -- End function\n"]);
        }
    }

    /// Switches to the section of the function's code.
    pub fn code_section(&mut self) {
        let global = self.source.global;
        section::switch(self.out, global, global.section.as_deref(), Content::Code);
    }

    fn unwinding(&mut self, directive: &str) {
        self.text(if self.source.can_be_unwound() { directive } else { "" });
    }

    /// The ELF directives that start a function, and its label. `align` is a power of two's exponent.
    pub fn elf_function_start(&mut self, align: u32) {
        let Source { global, name, id, symbols, .. } = self.source;
        symbols.write_visibility(self.out, id, global);
        symbols.write_binding(self.out, id, global);
        writeln!(self, "\t.p2align\t{}", global.align.map_or(align, |own| own.log2().max(align)));
        write!(self, "\t.type\t{0},@function\n{0}:", symbols.name(id));
        self.comment(format_args!("@{name}"));
        symbols.write_local_alias(self.out, id);
        if symbols.reference(id) != symbols.name(id) {
            writeln!(self, "\t.type\t{},@function", symbols.reference(id));
        }
    }

    pub fn elf_function_end(&mut self) {
        let (label, number) = (self.source.symbols.name(self.source.id), self.source.number);
        writeln!(self, ".Lfunc_end{number}:\n\t.size\t{label}, .Lfunc_end{number}-{label}");
    }

    fn constant_pool(&mut self) {
        for index in self.pool.clone() {
            let (lanes, width) = &self.function.annex.pool[index as usize];
            match lanes.len() * usize::from(*width) {
                size @ (4 | 8 | 16 | 32) => writeln!(self, "\t.section\t.rodata.cst{size},\"aM\",@progbits,{size}"),
                _ => self.text("\t.section\t.rodata,\"a\",@progbits\n"),
            }
            let align = self.source.alignment(Base::Pool(index), &self.function.annex);
            writeln!(self, "\t.p2align\t{}, 0x0", align.ilog2());
            self.base(Base::Pool(index));
            self.text(":\n");
            let directive = self.syntax.directive((*width).into());
            lanes.iter().for_each(|&lane| writeln!(self, "\t{directive}\t{}", lane as i64));
        }
    }

    /// Whether there are any.
    fn jump_tables(&mut self) -> bool {
        let (function, length) = (self.function, self.out.len());
        let word = u64::from(self.source.layouts.data.pointer_bits(0) / 8);
        for (table, index) in function.annex.jump_tables.iter().zip(0..) {
            let successors = &function.blocks[table.owner].successors;
            if successors.is_empty() {
                continue;
            }
            let size = if table.is_absolute { word } else { 4 };
            section::switch(self.out, self.source.global, None, Content::Constants);
            writeln!(self, "\t.p2align\t{}, 0x0", size.ilog2());
            self.base(Base::JumpTable(index));
            self.text(":\n");
            for &entry in table.entries.iter() {
                let directive = self.syntax.directive(size);
                write!(self, "\t{directive}\t");
                self.operand(Operand::Block(successors[entry as usize].target));
                if !table.is_absolute {
                    self.text("-");
                    self.base(Base::JumpTable(index));
                }
                self.text("\n");
            }
        }
        self.out.len() > length
    }

    /// The blocks, with a label on each that a branch or a table names.
    pub fn body(&mut self) {
        let function = self.function;
        let is_named = function.named_blocks();
        let mut labels = SecondaryMap::<BlockId, Vec<_>>::new();
        for &(label, block) in &function.annex.labels {
            // A label that nothing can reach still needs an address.
            labels[function.order[self.positions[block] as usize]].push(label);
        }
        let mut starts_loop = function.per_block::<bool>();
        for &block in function.order.iter().filter(|_| self.loop_align > 0) {
            for edge in &function.blocks[block].successors {
                starts_loop[edge.target] |= self.positions[edge.target] <= self.positions[block];
            }
        }
        for &block in &function.order {
            if starts_loop[block] {
                self.text("\t.p2align\t");
                self.number(self.loop_align.into());
                self.text("\n");
            }
            labels[block].iter().for_each(|&label| writeln!(self, "{}:", symbols::label(label)));
            self.block_label(block, is_named[block]);
            function.blocks[block].insts.iter().for_each(|inst| self.inst(inst));
        }
    }

    fn block_label(&mut self, block: BlockId, is_named: bool) {
        if is_named {
            self.operand(Operand::Block(block));
            self.text(":");
        } else if self.terse {
            return;
        } else {
            self.out.extend([self.syntax.comment, " %bb."]);
            self.number(self.positions[block].into());
            self.text(":");
        }
        let original = self.source.function.blocks.get(litdiff_ir::BlockId::from_u32(block.as_u32()));
        match original.and_then(|original| original.name.as_ref()) {
            Some(name) => self.comment(format_args!("%{name}")),
            None => self.text("\n"),
        }
    }

    fn inst(&mut self, inst: &Inst) {
        if inst.opcode == Opcode::CFI {
            return self.cfi(inst);
        }
        let machine = self.function.machine;
        self.text("\t");
        let mut template = machine.instr(inst.opcode).asm.bytes();
        while let Some(byte) = template.next() {
            if byte != 0 {
                self.ascii(byte);
                continue;
            }
            let [operand, method] = [(); 2].map(|()| template.next().map_or(0, |digit| usize::from(digit - b'0')));
            match method.checked_sub(1) {
                Some(method) => machine.print_methods[method](self, &inst.operands[operand..]),
                None => self.operand(inst.operands[operand]),
            }
        }
        if self.note.is_empty() {
            return self.text("\n");
        }
        let note = std::mem::take(&mut self.note);
        self.comment(format_args!("{note}"));
        self.note = note;
        self.note.clear();
    }

    fn cfi(&mut self, inst: &Inst) {
        let ([Operand::Imm(directive), operands @ ..], true) = (&inst.operands[..], self.source.can_be_unwound())
        else {
            return;
        };
        self.out.extend(["\t.cfi_", CFI_DIRECTIVES[*directive as usize]]);
        for (index, &operand) in operands.iter().enumerate() {
            self.text(if index == 0 { " " } else { ", " });
            self.operand(operand);
        }
        self.text("\n");
    }

    /// A register by its class's name for it, a number in decimal, a symbol with its offset, or a label.
    #[inline]
    pub fn operand(&mut self, operand: Operand) {
        match operand {
            Operand::Reg(Reg { unit: Some(unit), class, .. }) => {
                let name = self.function.machine.register_name(class, unit);
                self.text(name.expect("allocation gives each operand a register of its class"));
            }
            _ => self.other_operand(operand),
        }
    }

    fn other_operand(&mut self, operand: Operand) {
        match operand {
            Operand::Reg(Reg { unit: None, vreg, class, .. }) if let Some(vreg) = vreg.expand() => {
                let prefix = self.function.machine.class(class).names[0];
                write!(self, "{prefix}{}", vreg.as_u32());
            }
            Operand::Imm(imm) => self.number(imm),
            Operand::Symbol(Symbol { base, offset }) => {
                self.base(base);
                if offset != 0 {
                    write!(self, "{offset:+}");
                }
            }
            Operand::Block(block) => {
                self.text(self.syntax.label);
                self.number(self.source.number as i64);
                self.text("_");
                self.number(self.positions[block].into());
            }
            Operand::Reg(_) | Operand::Successor(_) | Operand::Slot(..) => {
                unreachable!("{operand:?} is replaced before printing")
            }
        }
    }

    /// The name of a symbol.
    pub fn base(&mut self, base: Base) {
        let (number, function) = (self.source.number, self.function);
        match base {
            Base::Global(id) => match self.source.symbols.reference(id) {
                name if (self.syntax.is_register)(name) && self.source.module.globals[id].as_variable().is_none() => {
                    self.out.extend(["\"", name, "\""]);
                }
                name => self.out.push_str(name),
            },
            Base::Label(id) => write!(self, "{}", symbols::label(id)),
            Base::Runtime(index) => self.text(&function.annex.runtime[index as usize]),
            Base::Pool(index) => {
                let position = self.pool.get_index_of(&index).unwrap_or(0);
                write!(self, ".LCPI{number}_{position}");
            }
            Base::JumpTable(index) => write!(self, ".LJTI{number}_{index}"),
            Base::Stack(_) => unreachable!("the target gives a place in the frame its register and offset"),
        }
    }
}
