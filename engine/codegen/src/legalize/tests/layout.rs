//! Bitcasts, loads and stores keep the bytes where memory has them.

use super::integers::vector_toys;
use crate::Ty;
use crate::dag::Memory;
use crate::testing::{Machine, function, lower, mask};

/// The integer that a vector's lanes make in memory.
fn packed(lanes: &[u128], bits: u32, big_endian: bool) -> u128 {
    let push = |whole: u128, lane: &u128| whole.unbounded_shl(bits) | lane;
    if big_endian { lanes.iter().fold(0, push) } else { lanes.iter().rev().fold(0, push) }
}

fn shapes() -> Vec<Ty> {
    let scalars = [1, 7, 8, 12, 16, 24, 32, 33, 48, 56, 64, 96].map(Ty::int);
    let vectors = [(1, 8), (2, 8), (3, 8), (4, 8), (8, 8), (3, 16), (2, 24), (2, 32), (3, 32), (8, 1), (7, 1), (3, 4)];
    scalars.into_iter().chain(vectors.map(|(lanes, bits)| Ty::int(bits).vector(lanes))).collect()
}

fn sample_lanes(random: &mut fastrand::Rng, ty: Ty) -> (Vec<u128>, Vec<(u128, u32)>) {
    (0..ty.lanes()).map(|_| random.u128(..) & mask(ty.bits())).map(|lane| (lane, (lane, ty.bits()))).unzip()
}

#[test]
fn bitcasts_in_both_byte_orders() {
    let mut random = fastrand::Rng::with_seed(5);
    for toy in vector_toys() {
        for (from, to) in shapes()
            .into_iter()
            .flat_map(|from| shapes().into_iter().filter(move |to| to.size() == from.size()).map(move |to| (from, to)))
        {
            let dag = lower(&function(&toy, |f| f.output(f.input(from).bitcast(to))), &toy, true);
            let (lanes, inputs) = sample_lanes(&mut random, from);
            let result = Machine::new(&toy, &dag).run(&inputs, &vec![to.bits(); to.lanes() as usize]);
            assert_eq!(
                packed(&result, to.bits(), toy.big_endian),
                packed(&lanes, from.bits(), toy.big_endian),
                "{from} to {to}, {toy:?}"
            );
        }
    }
}

#[test]
fn memory_of_any_size_and_alignment() {
    let mut random = fastrand::Rng::with_seed(9);
    for toy in vector_toys() {
        for (ty, align) in shapes().into_iter().flat_map(|ty| [1, 2, 4, 16].map(|align| (ty, align))) {
            let (memory, pointer, context) =
                (Memory::new(ty, align, 0), toy.types[0], format!("{ty}, align {align}, {toy:?}"));
            let (lanes, inputs) = sample_lanes(&mut random, ty);
            let mut bytes = packed(&lanes, ty.bits(), toy.big_endian).to_le_bytes()[..ty.bytes() as usize].to_vec();
            if toy.big_endian {
                bytes.reverse();
            }
            let image = [&vec![0xaa; align as usize][..], &bytes, &[0xaa; 16]].concat();

            let store = lower(
                &function(&toy, |f| _ = f.b.constant(pointer, align as i64).store(f.input(ty), memory)),
                &toy,
                true,
            );
            let mut machine = Machine::new(&toy, &store);
            machine.memory = vec![0xaa; image.len()];
            machine.run(&inputs, &[]);
            assert_eq!(machine.memory, image, "{context}");

            let load =
                lower(&function(&toy, |f| f.output(f.b.constant(pointer, align as i64).load(memory))), &toy, true);
            let mut machine = Machine::new(&toy, &load);
            machine.memory = image;
            assert_eq!(machine.run(&[], &vec![ty.bits(); lanes.len()]), lanes, "{context}");
        }
    }
}
