//! What differs between assemblers.

/// How a target's assembler spells things.
pub struct Syntax {
    /// What starts a comment.
    pub comment: &'static str,
    /// The directives for 1, 2, 4 and 8 bytes of data.
    pub data: [&'static str; 4],
    /// What the label of a block starts with.
    pub label: &'static str,
    /// `a = b` would be an instruction, so an alias needs `.set`.
    pub assigns_with_set: bool,
    /// The address spaces whose variables lie in sections, and those in which the target places them itself.
    pub data_spaces: &'static [u32],
    pub own_spaces: &'static [u32],
    /// Those in which 0 is an address, so that a null pointer cast to them is all ones.
    pub spaces_from_zero: &'static [u32],
    /// `.comm` takes an alignment's exponent.
    pub has_common_exponent: bool,
    /// Whether the assembler would take a bare callee of this name for a register.
    pub is_register: fn(&str) -> bool,
}

impl Syntax {
    pub const COMMON: Syntax = Syntax {
        comment: "#",
        data: [".byte", ".short", ".long", ".quad"],
        label: ".LBB",
        assigns_with_set: false,
        data_spaces: &[0],
        own_spaces: &[],
        spaces_from_zero: &[],
        has_common_exponent: false,
        is_register: |_| false,
    };

    pub(super) fn directive(&self, bytes: u64) -> &'static str {
        self.data[bytes.ilog2() as usize]
    }
}
