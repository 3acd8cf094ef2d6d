//! The sequences in which an instruction has two results: wide sums, and the division of floats.

use litdiff_codegen::mir::{Opcode, Operand, Reg};
use litdiff_codegen::select::Emitter;

use crate::processor::{Generation, Processor};
use crate::tables::{class, op};

pub(crate) fn expand(emitter: &mut Emitter, processor: Processor, pseudo: Opcode, inputs: &[Operand]) -> Option<Reg> {
    let [sum, difference] = match processor.generation {
        _ if matches!(pseudo, op::S_ADD_U64 | op::S_SUB_U64) => {
            [[op::S_ADD_U32, op::S_ADDC_U32], [op::S_SUB_U32, op::S_SUBB_U32]]
        }
        Generation::Si | Generation::Ci => {
            [[op::V_ADD_SI_E64, op::V_ADDC_SI_E64], [op::V_SUB_SI_E64, op::V_SUBB_SI_E64]]
        }
        Generation::Vi => [[op::V_ADD_VI_E64, op::V_ADDC_VI_E64], [op::V_SUB_VI_E64, op::V_SUBB_VI_E64]],
        Generation::Gfx9 => [[op::V_ADD_CO_E64, op::V_ADDC_CO_E64], [op::V_SUB_CO_E64, op::V_SUBB_CO_E64]],
    };
    let (x, y) = (inputs[0].reg()?, inputs[1].reg()?);
    Some(match pseudo {
        op::S_ADD_U64 | op::V_ADD_U64 => with_carry(emitter, sum, [x, y]),
        op::S_SUB_U64 | op::V_SUB_U64 => with_carry(emitter, difference, [x, y]),
        op::V_DIV_F32 => divide_singles(emitter, processor, x, y),
        _ => divide_doubles(emitter, processor, x, y),
    })
}

fn with_carry(emitter: &mut Emitter, [first, second]: [Opcode; 2], inputs: [Reg; 2]) -> Reg {
    let halves = |offset| inputs.map(|input| input.part(crate::registers::dword(input.class), offset).into());
    let low = emitter.emit(first, &halves(0));
    // A vector instruction's carry is its second result; a scalar one's is in SCC.
    let high =
        emitter.emit(second, &halves(1).into_iter().chain(low.get(1).map(|&carry| carry.into())).collect::<Vec<_>>());
    emitter.sequence(inputs[0].class, &[low[0], high[0]])
}

fn emit<const N: usize>(emitter: &mut Emitter, opcode: Opcode, inputs: [Reg; N]) -> Reg {
    emitter.emit(opcode, &inputs.map(Operand::from))[0]
}

fn constant(emitter: &mut Emitter, opcode: Opcode, bits: i64) -> Reg {
    emitter.emit(opcode, &[Operand::Imm(bits)])[0]
}

/// Folding makes a modifier of it.
fn negate(emitter: &mut Emitter, dword: Reg) -> Reg {
    let sign = constant(emitter, op::S_MOV_B32, i32::MIN.into());
    emit(emitter, op::V_XOR_B32_E64, [sign, dword])
}

/// Newton's steps on operands that are scaled into a safe range. The last two instructions undo that, and see to
/// zeros, infinities and NaNs.
fn divide_singles(e: &mut Emitter, processor: Processor, dividend: Reg, divisor: Reg) -> Reg {
    let y = emit(e, op::V_DIV_SCALE_F32, [divisor, divisor, dividend]);
    let x = e.emit(op::V_DIV_SCALE_F32, &[dividend, divisor, dividend].map(Operand::from));
    let (estimate, minus_y, one) =
        (emit(e, op::V_RCP_F32_E64, [y]), negate(e, y), constant(e, op::S_MOV_B32, 1f32.to_bits().into()));

    let own_mode = Some(processor.mode.single_denormals).filter(|&mode| mode != 3);
    let set_mode = |e: &mut Emitter, mode: u32| _ = e.emit(op::S_SET_SINGLE_DENORMALS, &[Operand::Imm(mode.into())]);
    own_mode.inspect(|_| set_mode(e, 3));
    let error = emit(e, op::V_FMA_F32, [minus_y, estimate, one]);
    let reciprocal = emit(e, op::V_FMA_F32, [error, estimate, estimate]);
    let rough = emit(e, op::V_MUL_F32_E64, [x[0], reciprocal]);
    let residual = emit(e, op::V_FMA_F32, [minus_y, rough, x[0]]);
    let quotient = emit(e, op::V_FMA_F32, [residual, reciprocal, rough]);
    let residual = emit(e, op::V_FMA_F32, [minus_y, quotient, x[0]]);
    own_mode.inspect(|&mode| set_mode(e, mode));

    let unscaled = emit(e, op::V_DIV_FMAS_F32, [residual, reciprocal, quotient, x[1]]);
    emit(e, op::V_DIV_FIXUP_F32, [unscaled, divisor, dividend])
}

fn divide_doubles(e: &mut Emitter, processor: Processor, dividend: Reg, divisor: Reg) -> Reg {
    let half = |pair: Reg, index| pair.part(class::VREG_32, index);
    let y = emit(e, op::V_DIV_SCALE_F64, [divisor, divisor, dividend]);
    let (high, one) = (negate(e, half(y, 1)), constant(e, op::S_MOV_B64, 1f64.to_bits() as i64));
    let (minus_y, mut reciprocal) = (e.sequence(class::VREG_64, &[half(y, 0), high]), emit(e, op::V_RCP_F64_E64, [y]));
    for _ in 0..2 {
        let error = emit(e, op::V_FMA_F64, [minus_y, reciprocal, one]);
        reciprocal = emit(e, op::V_FMA_F64, [reciprocal, error, reciprocal]);
    }
    let x = e.emit(op::V_DIV_SCALE_F64, &[dividend, divisor, dividend].map(Operand::from));
    let quotient = emit(e, op::V_MUL_F64, [x[0], reciprocal]);
    let residual = emit(e, op::V_FMA_F64, [minus_y, quotient, x[0]]);
    // SI's own word on whether just one operand was scaled is wrong.
    let is_scaled = if processor.generation == Generation::Si {
        let kept = [(divisor, y), (dividend, x[0])]
            .map(|(old, new)| emit(e, op::V_CMP_EQ_U32_E64, [half(old, 1), half(new, 1)]));
        emit(e, op::S_XOR_B64, kept)
    } else {
        x[1]
    };
    let unscaled = emit(e, op::V_DIV_FMAS_F64, [residual, reciprocal, quotient, is_scaled]);
    emit(e, op::V_DIV_FIXUP_F64, [unscaled, divisor, dividend])
}
