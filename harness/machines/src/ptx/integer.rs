//! Integer and bit instructions, on one lane. Operands arrive extended to 128 bits, and results are cut afterwards.

use super::syntax::{Class, Inst, Type};

fn mask(bits: u128) -> u128 {
    !u128::MAX.unbounded_shl(bits.min(128) as u32)
}

/// The type of an instruction's result, and of each source.
pub(super) fn operand_types(inst: &Inst<'_>, ty: Type) -> (Type, [Type; 4]) {
    let (word, wide) = (Type::unsigned(32), Type { bits: (ty.bits * 2).min(128), ..ty });
    match inst.opcode {
        "mul" | "mad" if inst.has("wide") => (wide, [ty, ty, wide, ty]),
        "shl" | "shr" | "bfe" | "szext" => (ty, [ty, word, word, ty]),
        "bfi" => (ty, [ty, ty, word, word]),
        "popc" | "clz" | "bfind" => (word, [ty; 4]),
        _ => (ty, [ty; 4]),
    }
}

/// `None` if the instruction is unknown.
pub(super) fn compute(inst: &Inst<'_>, ty: Type, sources: &[u128], carry: &mut bool) -> Option<u128> {
    let (bits, signed) = (u128::from(ty.bits), ty.class == Class::Signed);
    let (raw, number) = (|value: u128| value & mask(bits), |value: u128| value as i128);
    Some(match (inst.opcode, sources) {
        _ if ty.bits > 64 => return None,
        ("add" | "addc" | "sub" | "subc", &[a, b]) => {
            return sum(inst, ty, a, b, carry).filter(|_| inst.only("cc sat"));
        }
        ("mul" | "mul24", &[a, b]) if inst.only("lo hi wide") => product(inst, ty, a, b),
        ("mad" | "madc" | "mad24", &[a, b, c]) if inst.only("lo hi wide cc") => match product(inst, ty, a, b) {
            product if inst.has("wide") => product.wrapping_add(c),
            product => sum(inst, ty, product, c, carry)?,
        },
        ("min" | "max", &[a, b]) if inst.only("relu") => {
            let chosen = if inst.opcode == "min" { number(a).min(number(b)) } else { number(a).max(number(b)) };
            (if inst.has("relu") { chosen.max(0) } else { chosen }) as u128
        }
        ("shf", &[low, high, amount]) if inst.only("l r wrap clamp") => {
            let (both, amount) = (high << 32 | low, if inst.has("wrap") { amount & 31 } else { amount.min(32) });
            if inst.has("l") { both << amount >> 32 } else { both >> amount }
        }
        ("bfind", &[a]) if inst.only("shiftamt") => match raw(if number(a) < 0 { !a } else { a }).checked_ilog2() {
            Some(top) if inst.has("shiftamt") => bits - 1 - u128::from(top),
            top => top.unwrap_or(u32::MAX).into(),
        },
        ("szext", &[a, len]) if inst.only("wrap clamp") => {
            match if inst.has("wrap") { len & 31 } else { len.min(32) } {
                0 => 0,
                len => Type { bits: len as u32, ..ty }.extend(a),
            }
        }
        ("bmsk", &[start, len]) if inst.only("wrap clamp") => {
            let [start, len] = [start, len].map(|value| if inst.has("wrap") { value & 31 } else { value.min(32) });
            mask(len) << start
        }
        _ if !inst.modifiers.is_empty() => return None,
        // The result of dividing by zero is unspecified.
        ("div", &[a, b]) => number(a).checked_div(number(b)).unwrap_or(-1) as u128,
        ("rem", &[a, b]) => number(a).checked_rem(number(b)).unwrap_or(-1) as u128,
        ("abs", &[a]) => number(a).unsigned_abs(),
        ("neg", &[a]) => a.wrapping_neg(),
        ("sad", &[a, b, c]) => number(a).abs_diff(number(b)).wrapping_add(c),
        ("and", &[a, b]) => a & b,
        ("or", &[a, b]) => a | b,
        ("xor", &[a, b]) => a ^ b,
        ("not", &[a]) => !a,
        ("cnot", &[a]) => (a == 0).into(),
        ("lop3", &[a, b, c, table]) => (0..8).filter(|row| table >> row & 1 == 1).fold(0, |all, row| {
            let input = |value: u128, bit: u32| if row >> bit & 1 == 1 { value } else { !value };
            all | input(a, 2) & input(b, 1) & input(c, 0)
        }),
        ("shl", &[a, amount]) => a << amount.min(bits),
        ("shr", &[a, amount]) => (number(a) >> amount.min(bits)) as u128,
        ("popc", &[a]) => raw(a).count_ones().into(),
        ("clz", &[a]) => u128::from(raw(a).leading_zeros()) - (128 - bits),
        ("brev", &[a]) => a.reverse_bits() >> (128 - bits),
        ("bfe", &[a, start, len]) => match ((number(a) >> (start & 0xff).min(bits)) as u128, (len & 0xff).min(bits)) {
            (field, len) if signed && len > 0 => Type { bits: len as u32, ..ty }.extend(field),
            (field, len) => field & mask(len),
        },
        ("bfi", &[field, base, start, len]) => {
            let start = (start & 0xff).min(bits);
            let hole = mask(len & 0xff) << start;
            base & !hole | field << start & hole
        }
        ("prmt", &[low, high, selectors]) => (0..4).fold(0, |all, index| {
            let selector = selectors >> (4 * index);
            let byte = ((high << 32 | low) >> (8 * (selector & 7))) as u8;
            all | u128::from(if selector & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }) << (8 * index)
        }),
        _ => return None,
    })
}

fn sum(inst: &Inst<'_>, ty: Type, a: u128, b: u128, carry: &mut bool) -> Option<u128> {
    let (subtracts, incoming) = (inst.opcode.starts_with("sub"), i128::from(inst.opcode.ends_with('c') && *carry));
    let total = |a: i128, b: i128| if subtracts { a - b - incoming } else { a + b + incoming };
    if inst.has("sat") {
        return (ty.class == Class::Signed).then(|| saturate(total(a as i128, b as i128), ty));
    }
    let [a, b] = [a, b].map(|value| (value & mask(ty.bits.into())) as i128);
    if inst.has("cc") {
        *carry = total(a, b) >> ty.bits != 0;
    }
    Some(total(a, b) as u128)
}

fn product(inst: &Inst<'_>, ty: Type, a: u128, b: u128) -> u128 {
    let (factor, high) = if inst.opcode.ends_with("24") { (Type { bits: 24, ..ty }, 16) } else { (ty, ty.bits) };
    factor.extend(a).wrapping_mul(factor.extend(b)) >> if inst.has("hi") { high } else { 0 }
}

/// The nearest number of a type of at most 64 bits.
pub(super) fn saturate(value: i128, ty: Type) -> u128 {
    let least = if ty.class == Class::Signed { -1 << (ty.bits - 1) } else { 0 };
    value.clamp(least, least + mask(ty.bits.into()) as i128) as u128
}

/// What `atom` or `red` stores.
pub(super) fn update(inst: &Inst<'_>, old: u128, sources: &[u128]) -> Option<u128> {
    inst.modifiers.iter().find_map(|&operation| {
        Some(match (operation, sources) {
            ("exch", &[new]) => new,
            ("cas", &[expected, new]) => {
                if old == expected {
                    new
                } else {
                    old
                }
            }
            ("add", &[value]) => old.wrapping_add(value),
            ("and", &[value]) => old & value,
            ("or", &[value]) => old | value,
            ("xor", &[value]) => old ^ value,
            ("min", &[value]) => (old as i128).min(value as i128) as u128,
            ("max", &[value]) => (old as i128).max(value as i128) as u128,
            ("inc", &[limit]) => {
                if old >= limit {
                    0
                } else {
                    old + 1
                }
            }
            ("dec", &[limit]) => {
                if old == 0 || old > limit {
                    limit
                } else {
                    old - 1
                }
            }
            _ => return None,
        })
    })
}
