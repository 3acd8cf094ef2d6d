//! Random chains of vector operations, executed at each level of X86's features: each level lowers them its own way.
//!
//! `LITDIFF_ROUNDS` sets the number of modules for each level.

mod support;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, ExitCode};

use fastrand::Rng;
use libtest_mimic::{Arguments, Trial};

const FUNCTIONS: usize = 100;

/// A step computes `$r` from `$x` and `$y`, which are vectors `$T` of integers `$E`. `$t` starts its other names.
/// `$M` has truth values, `$F` floats, `$W` wider integers and `$N` narrower ones. [`Shape::filler`] has the rest.
/// One of the words between braces is chosen.
const STEPS: &[&str] = &[
    "$r = {add sub mul and or xor} $T $x, {$y $y $K $S}",
    "$r = {udiv sdiv urem srem} $T $x, splat ($E {3 7 10 16 -5})",
    "$r = {shl lshr ashr} $T $x, {$A $B}",
    "$t = and $T $y, $L; $r = {shl lshr ashr} $T $x, $t",
    "$t = and $T $y, $L; $t.1 = shufflevector $T $t, $T poison, $I splat (i32 $i); $r = {shl lshr ashr} $T $x, $t.1",
    "$r = call $T @llvm.{smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat}($T $x, $T {$y $K $S})",
    "$r = call $T @llvm.{fshl fshr}($T $x, $T {$x $y}, $T {$y $K $S})",
    "$r = call $T @llvm.{abs ctlz cttz}($T $x, i1 false)",
    "$r = call $T @llvm.{ctpop bitreverse}($T $x)",
    "$t = icmp $c $T $x, {$y $K $S}; $r = {sext zext} $M $t to $T",
    "$t = icmp $c $T $x, {$y $S}; $r = select $M $t, $T {$x $y $S}, $T {$x $y zeroinitializer}",
    "$t = icmp $c $T $x, $y; $t.1 = trunc $T $y to $M; $t.2 = {and or xor} $M $t, $t.1; $r = select $M $t.2, $T $x, $T $K",
    "$t = icmp $c $T $x, $y; $t.1 = shufflevector $M $t, $M zeroinitializer, $I $P; $r = sext $M $t.1 to $T",
    "$t = icmp $c $T $x, $y; $t.1 = bitcast $M $t to i$n; $t.2 = add i$n $t.1, 1; $t.3 = bitcast i$n $t.2 to $M; \
     $r = select $M $t.3, $T $x, $T $y",
    "$t = icmp $c $T $x, $y; $t.1 = call i1 @llvm.vector.reduce.{and or xor}($M $t); $r = select i1 $t.1, $T $x, $T $y",
    "$r = shufflevector $T $x, $T {$y $y $K zeroinitializer}, $I $P",
    "$r = shufflevector $T $x, $T $y, $I $P",
    "$t = extractelement $T $y, i32 $i; $r = insertelement $T {$x $K zeroinitializer}, $E $t, i32 $i",
    "$t = call $E @llvm.vector.reduce.{add or smax umin}($T $y); $r = insertelement $T $x, $E $t, i32 $i",
    "$t = load $T, ptr %p, align 1; $r = {sub and mul} $T $x, $t",
    "$t = load $E, ptr %p; $t.1 = insertelement $T poison, $E $t, i32 0; \
     $t.2 = shufflevector $T $t.1, $T poison, $I zeroinitializer; $r = {add xor} $T $x, $t.2",
    "$t = {sext zext} $T $x to $W; $t.1 = {sext zext} $T $y to $W; $t.2 = {add sub mul} $W $t, $t.1; \
     $t.3 = {lshr ashr} $W $t.2, splat (i$w {1 $b}); $r = trunc $W $t.3 to $T",
    "$t = trunc $T $x to $N; $r = {sext zext} $N $t to $T",
    "$t = {sitofp uitofp} $T $x to $F; $t.1 = fmul $F $t, splat ($f 0.375); $r = fptosi $F $t.1 to $T",
    "$t = uitofp $T $x to $F; $t.1 = fmul $F $t, splat ($f 0.875); $r = fptoui $F $t.1 to $T",
    "$t = sitofp $T $x to $F; $t.1 = sitofp $T $y to $F; $t.2 = fdiv $F $t, $t.1; \
     $t.3 = fcmp {oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno} $F $t.2, $t; $r = select $M $t.3, $T $x, $T $y",
    "$t = sitofp $T $x to $F; $t.1 = sitofp $T $y to $F; $t.2 = call $F @llvm.{minnum maximum copysign}($F $t, $F $t.1); \
     $t.3 = shufflevector $F $t.2, $F $t, $I $P; $t.4 = fmul $F $t.3, splat ($f 0.25); $r = fptosi $F $t.4 to $T",
];

#[derive(Clone, Copy)]
struct Shape {
    lanes: usize,
    bits: u32,
    float: &'static str,
}

impl Shape {
    fn random(random: &mut Rng) -> Shape {
        let bits = 8 << random.u32(..4);
        let size = [64, 128, 128, 256, 256, 512][random.usize(..6)];
        Shape { lanes: (size / bits as usize).max(2), bits, float: ["float", "double"][random.usize(..2)] }
    }

    fn vector(self, mut lane: impl FnMut(usize) -> String) -> String {
        format!("<{}>", (0..self.lanes).map(&mut lane).collect::<Vec<_>>().join(", "))
    }

    fn number(self, random: &mut Rng) -> String {
        let number = [0, 1, -1, i64::MIN, i64::MAX, random.i64(..), random.i64(..)][random.usize(..7)];
        format!("i{} {}", self.bits, if number.unsigned_abs() > 1 { number >> (64 - self.bits) } else { number })
    }

    /// Most masks that are random throughout take the most general way, so these have some order.
    fn shuffle_mask(self, random: &mut Rng) -> String {
        let (lanes, block) = (self.lanes, self.lanes.min(128 / self.bits as usize));
        let (kind, sources, start, stride) =
            (random.u32(..7), random.usize(1..=2), random.usize(..lanes), 2 << random.u32(..2));
        let drawn: Vec<usize> = (0..lanes).map(|_| random.usize(..sources * lanes)).collect();
        let within_block = |lane: usize, from: usize| from / lanes * lanes + lane / block * block + from % block;
        self.vector(|lane| {
            let from = match kind {
                0 => drawn[lane],
                1 => within_block(lane, drawn[lane]),
                2 => within_block(lane, drawn[lane % block]),
                3 => lane + drawn[lane] % 2 * lanes,
                4 => drawn[lane / stride] / stride * stride + lane % stride,
                5 => lane * stride + start % stride,
                _ => lane + start,
            };
            format!("i32 {}", from % (2 * lanes))
        })
    }

    /// What `$` and this letter stand for.
    fn filler(self, letter: char, random: &mut Rng) -> String {
        let Shape { lanes, bits, float } = self;
        match letter {
            'E' => format!("i{bits}"),
            'T' => format!("<{lanes} x i{bits}>"),
            'W' => format!("<{lanes} x i{}>", 2 * bits),
            'N' => format!("<{lanes} x i{}>", bits / 2),
            'M' => format!("<{lanes} x i1>"),
            'I' => format!("<{lanes} x i32>"),
            'F' => format!("<{lanes} x {float}>"),
            'K' => self.vector(|_| self.number(random)),
            'S' => format!("splat ({})", self.number(random)),
            'A' => self.vector(|_| format!("i{bits} {}", random.u32(..bits))),
            'B' => format!("splat (i{bits} {})", random.u32(..bits)),
            'L' => format!("splat (i{bits} {})", bits - 1),
            'P' => self.shuffle_mask(random),
            'c' => ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"][random.usize(..10)].into(),
            'i' => random.usize(..lanes).to_string(),
            'n' => lanes.to_string(),
            'b' => bits.to_string(),
            'w' => (2 * bits).to_string(),
            'f' => float.into(),
            _ => unreachable!("${letter} stands for nothing"),
        }
    }
}

fn choose_words(step: &str, random: &mut Rng) -> String {
    let Some((before, rest)) = step.split_once('{') else { return step.into() };
    let (words, after) = rest.split_once('}').unwrap();
    let words: Vec<_> = words.split(' ').collect();
    [before, words[random.usize(..words.len())], &choose_words(after, random)].concat()
}

fn function(name: &str, random: &mut Rng) -> String {
    let (shape, steps) = (Shape::random(random), random.usize(1..=3));
    let ty = shape.filler('T', random);
    let mut text = format!("define {ty} @{name}({ty} %v0, {ty} %v1, ptr %p) {{\n");
    for last in 1..=steps {
        let step = choose_words(STEPS[random.usize(..STEPS.len())], random).replace("; ", "\n");
        let other = random.usize(..last);
        for piece in step.split('$').skip(1) {
            text += &match piece.chars().next().unwrap() {
                'r' => format!("%v{}", last + 1),
                't' => format!("%t{last}"),
                'x' => format!("%v{last}"),
                'y' => format!("%v{other}"),
                letter => shape.filler(letter, random),
            };
            text += &piece[1..];
        }
        text += "\n";
    }
    text + &format!("ret {ty} %v{}\n}}\n", steps + 1)
}

/// A newer host would run an instruction that the level lacks, but GNU's assembler refuses it.
fn stays_within(features: &str, module: &Path) {
    let (assembly, object) = (tempfile::NamedTempFile::new().unwrap(), tempfile::NamedTempFile::new().unwrap());
    let mut llc = Command::new(env!("CARGO_BIN_EXE_litdiff"));
    llc.args(["llc", "-mtriple=x86_64", "-mattr", features]).arg(module).arg("-o").arg(assembly.path());
    let extensions = features.replace(',', "").replace("vpopcntdq", "_vpopcntdq");
    let mut assembler = Command::new("x86_64-linux-gnu-as");
    assembler.arg(format!("-march=generic64{extensions}")).arg(assembly.path()).arg("-o").arg(object.path());
    for output in [llc, assembler].map(|mut step| step.output().unwrap()) {
        assert!(output.status.success(), "with {features}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

fn agrees_with(features: &str, seed: u64) {
    let rounds = std::env::var("LITDIFF_ROUNDS").map_or(1, |count| count.parse().expect("LITDIFF_ROUNDS is a number"));
    let mut random = Rng::with_seed(seed);
    for _ in 0..rounds {
        let names = (0..FUNCTIONS).map(|index| format!("f{index}"));
        let functions: BTreeMap<_, _> = names.map(|name| (name.clone(), function(&name, &mut random))).collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, functions.values().cloned().collect::<String>()).unwrap();
        stays_within(features, file.path());
        let mut verify = Command::new(env!("CARGO_BIN_EXE_litdiff"));
        verify.args(["verify", "--json"]).arg(file.path()).args(["--", "-mtriple=x86_64", "-mattr", features]);
        let output = verify.output().unwrap();
        let verdicts = String::from_utf8(output.stdout).unwrap();
        assert_eq!(verdicts.lines().count(), FUNCTIONS, "{}", String::from_utf8_lossy(&output.stderr));
        for verdict in verdicts.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()) {
            // An older host cannot run every level.
            let is_excused = verdict["reason"].as_str().is_some_and(|reason| reason.contains("CPU lacks"));
            let text = &functions[verdict["function"].as_str().unwrap()];
            assert!(verdict["status"] == "agree" || is_excused, "with {features}:\n{text}{verdict}");
        }
    }
}

const LEVELS: [&str; 9] = [
    "+sse2",
    "+ssse3",
    "+sse4.1",
    "+avx",
    "+avx2",
    "+avx512f",
    "+avx512vl,+avx512cd",
    "+avx512bw,+avx512dq",
    "+avx512vl,+avx512bw,+avx512dq,+avx512cd,+avx512vpopcntdq",
];

fn main() -> ExitCode {
    let trial = |features: &'static str| {
        let trial = Trial::test(features, move || {
            agrees_with(features, features.bytes().map(u64::from).sum());
            Ok(())
        });
        support::needing(&["x86_64-linux-gnu-as", "llvm-mc-22", "ld.lld-22"], trial)
    };
    libtest_mimic::run(&Arguments::from_args(), LEVELS.map(trial).into()).exit_code()
}
