//! Reads one line of AT&T syntax.

const GENERAL: [[&str; 8]; 2] = [
    ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"],
    ["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"],
];

/// The starts of mnemonics that are AVX-512 even on the registers that AVX has.
const ONLY_AVX512: &str = "vpternlog vprol vpror vpsraq vpsravq vpsravw vpsllvw vpsrlvw vpmaxsq vpmaxuq vpminsq vpminuq \
    vpmullq vpabsq vplzcnt vpopcnt vpermt2 vpermi2 vpermw vpermb valign vmovdqa32 vmovdqa64 vmovdqu8 vmovdqu16 vmovdqu32 \
    vmovdqu64 vpandd vpandq vpandnd vpandnq vpord vporq vpxord vpxorq vpmovq vpmovd vpmovw vpmovsq vpmovsd vpmovsw vpmovus \
    vshufi vshuff vcvtusi vcvtudq vcvtqq vcvtuqq vbroadcasti32 vbroadcastf32 vbroadcasti64 vbroadcastf64 vinserti32 vinsertf32 \
    vinserti64 vinsertf64 vextracti32 vextractf32 vextracti64 vextractf64 vpblendm vblendm vpshld vpshrd";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operand {
    Vector {
        register: usize,
        bytes: usize,
    },
    Mask(usize),
    General {
        register: usize,
        bytes: usize,
    },
    /// With the number of lanes that one element fills, if it is broadcast.
    Memory(Option<usize>),
    Unknown,
}

pub(super) struct Instruction {
    pub(super) mnemonic: String,
    /// The destination first.
    pub(super) operands: Vec<Operand>,
    pub(super) immediate: Option<u8>,
    /// The memory operand, as `lea` takes it.
    pub(super) address: Option<String>,
    pub(super) mask: Option<usize>,
    pub(super) zeroes: bool,
}

impl Instruction {
    /// `None` for all but vector and mask instructions.
    pub(super) fn parse(line: &str) -> Option<Instruction> {
        let code = line.strip_prefix(['\t', ' '])?.split('#').next()?.trim();
        let (mnemonic, rest) = code.split_once(['\t', ' ']).unwrap_or((code, ""));
        if !mnemonic.starts_with(['v', 'k']) || mnemonic.ends_with(':') {
            return None;
        }
        let mut instruction = Instruction {
            mnemonic: mnemonic.into(),
            operands: Vec::new(),
            immediate: None,
            address: None,
            mask: None,
            zeroes: false,
        };
        let mut depth = 0;
        let is_separator = |c: char| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            c == ',' && depth == 0
        };
        rest.split(is_separator).map(str::trim).filter(|text| !text.is_empty()).for_each(|text| instruction.add(text));
        instruction.operands.reverse();
        Some(instruction)
    }

    fn add(&mut self, text: &str) {
        let mut pieces = text.split('{').map(|piece| piece.trim().trim_end_matches('}'));
        let (body, mut broadcast) = (pieces.next().unwrap_or_default(), None);
        for decoration in pieces {
            self.zeroes |= decoration == "z";
            self.mask = self.mask.or(decoration.strip_prefix("%k").and_then(|number| number.parse().ok()));
            broadcast = broadcast.or(decoration.strip_prefix("1to").and_then(|count| count.parse().ok()));
        }
        match (body.strip_prefix('$').and_then(|number| number.parse::<i64>().ok()), body.strip_prefix('%')) {
            (Some(number), _) => self.immediate = Some(number as u8),
            (_, Some(name)) => self.operands.push(register(name).unwrap_or(Operand::Unknown)),
            // A rounding mode, or a vector of addresses.
            _ if body.is_empty() || ["%xmm", "%ymm", "%zmm"].iter().any(|name| body.contains(name)) => {
                self.operands.push(Operand::Unknown)
            }
            _ => {
                self.address = Some(body.into());
                self.operands.push(Operand::Memory(broadcast));
            }
        }
    }

    pub(super) fn is_avx512(&self) -> bool {
        let is_new = |operand: &Operand| match *operand {
            Operand::Vector { register, bytes } => register >= 16 || bytes == 64,
            Operand::Mask(_) | Operand::Memory(Some(_)) => true,
            Operand::General { .. } => self.mnemonic.starts_with("vpbroadcast"),
            _ => false,
        };
        let name = self.mnemonic.as_str();
        let has_new_form = match self.immediate {
            Some(_) => self.address.is_some() && (name.starts_with("vpsl") || name.starts_with("vpsr")),
            None => matches!(name, "vpermq" | "vpermpd"),
        };
        has_new_form
            || self.mask.is_some()
            || self.operands.iter().any(is_new)
            || ONLY_AVX512.split(' ').any(|start| name.starts_with(start))
            || name.starts_with("vcvt") && ["2u", "2qq"].iter().any(|part| name.contains(part))
    }
}

fn register(name: &str) -> Option<Operand> {
    let numbered =
        |prefix: &str, limit: usize| name.strip_prefix(prefix)?.parse::<usize>().ok().filter(|&number| number < limit);
    let vector = [("xmm", 16), ("ymm", 32), ("zmm", 64)]
        .into_iter()
        .find_map(|(prefix, bytes)| Some(Operand::Vector { register: numbered(prefix, 32)?, bytes }));
    let named = GENERAL.iter().zip([8, 4]).find_map(|(names, bytes)| {
        Some(Operand::General { register: names.iter().position(|&own| own == name)?, bytes })
    });
    let upper = || {
        let register = name.strip_prefix('r')?.trim_end_matches('d').parse().ok().filter(|&number| number < 16)?;
        Some(Operand::General { register, bytes: if name.ends_with('d') { 4 } else { 8 } })
    };
    vector.or(named).or_else(|| numbered("k", 8).map(Operand::Mask)).or_else(upper)
}
