//! Random operations, each with the guards that keep it defined.

use super::types::Ty;
use super::writer::{Value, Writer};

fn number(ty: Ty, number: i128) -> Value {
    Value { ty, text: ty.number(number) }
}

impl Writer<'_> {
    /// Computes something from `x`.
    pub(super) fn operation(&mut self, x: &Value) -> Value {
        match self.rng.u8(..20) {
            0..=2 => self.cast(x),
            3 => self.bitcast(x),
            4 | 5 => self.choice(x),
            6 => self.compare(x).0,
            7..=10 if x.ty.lanes.is_some() => self.across_lanes(x),
            7 if x.ty.bits <= 64 => self.insert_in_vector(x),
            _ if x.ty.is_float => self.on_floats(x),
            _ => self.on_integers(x),
        }
    }

    fn binary(&mut self, name: &str, x: &Value, y: &Value) -> Value {
        self.emit(x.ty, format_args!("{name} {x}, {}", y.text))
    }

    fn select(&mut self, test: &Value, x: &Value, y: &Value) -> Value {
        self.emit(x.ty, format_args!("select {test}, {x}, {y}"))
    }

    fn equals(&mut self, x: &Value, wanted: i128) -> Value {
        self.emit(x.ty.of_ints(1), format_args!("icmp eq {x}, {}", x.ty.number(wanted)))
    }

    /// A constant or a value, below `limit` in each lane.
    fn below(&mut self, ty: Ty, limit: u32) -> Value {
        if self.rng.bool() || limit == 1 {
            let (same, is_splat) = (self.rng.u32(..limit), self.rng.bool());
            let text = ty.constant(|| ty.lane().number(if is_splat { same } else { self.rng.u32(..limit) }.into()));
            return Value { ty, text };
        }
        let any = self.operand(ty);
        match limit.is_power_of_two() {
            true => self.binary("and", &any, &number(ty, (limit - 1).into())),
            false => self.binary("urem", &any, &number(ty, limit.into())),
        }
    }

    fn on_integers(&mut self, x: &Value) -> Value {
        let (ty, group) = (x.ty, self.rng.u8(..16));
        let name = self.one_of(match group {
            0..=3 => &["add", "sub", "mul", "and", "or", "xor"],
            4 | 5 => &["shl", "lshr", "ashr"],
            6 if ty.bits > 2 && ty.bits <= 128 => &["udiv", "urem", "sdiv", "srem"],
            7 | 8 => &["fshl", "fshr"],
            9 => &["ctlz", "cttz", "abs"],
            10 if ty.bits.is_multiple_of(16) => &["bswap", "ctpop", "bitreverse"],
            10 => &["ctpop", "bitreverse"],
            11 => &["sadd", "uadd", "ssub", "usub", "smul", "umul"],
            12 => &["sadd.sat", "uadd.sat", "ssub.sat", "usub.sat", "sshl.sat", "ushl.sat"],
            _ => &["smin", "smax", "umin", "umax"],
        });
        let y = match name {
            "bswap" | "ctpop" | "bitreverse" => return self.intrinsic(name, &[x]),
            "ctlz" | "cttz" | "abs" => number(Ty::int(1), 0),
            "shl" | "lshr" | "ashr" | "sshl.sat" | "ushl.sat" => self.below(ty, ty.bits),
            "udiv" | "urem" | "sdiv" | "srem" => self.divisor(ty),
            "fshl" | "fshr" if self.rng.bool() => x.clone(),
            _ => self.operand(ty),
        };
        match group {
            0..=6 if !name.contains("min") && !name.contains("max") => self.binary(name, x, &y),
            7 | 8 => {
                let amount = self.operand(ty);
                self.intrinsic(name, &[x, &y, &amount])
            }
            11 => self.with_overflow(name, x, &y),
            _ => self.intrinsic(name, &[x, &y]),
        }
    }

    /// Neither 0 nor -1.
    fn divisor(&mut self, ty: Ty) -> Value {
        let mut divisor = self.operand(ty);
        if !divisor.text.starts_with('%') {
            let lane = |rng: &mut fastrand::Rng| {
                rng.i128(2..1 << (ty.bits - 1).min(rng.clone().u32(2..40))) * if rng.bool() { 1 } else { -1 }
            };
            let (same, is_splat) = (lane(&mut self.rng), self.rng.bool());
            return Value {
                ty,
                text: ty.constant(|| ty.lane().number(if is_splat { same } else { lane(&mut self.rng) })),
            };
        }
        for forbidden in [0, -1] {
            let is_forbidden = self.equals(&divisor, forbidden);
            divisor = self.select(&is_forbidden, &number(ty, 1), &divisor);
        }
        divisor
    }

    fn with_overflow(&mut self, name: &str, x: &Value, y: &Value) -> Value {
        let (ty, truth) = (x.ty, x.ty.of_ints(1));
        let pair = format!("{{ {ty}, {truth} }}");
        let both = self.call(&pair, &format!("{name}.with.overflow.{}", ty.suffix()), &[x, y]);
        let result = self.emit(ty, format_args!("extractvalue {pair} {both}, 0"));
        self.values.push(result);
        self.emit(truth, format_args!("extractvalue {pair} {both}, 1"))
    }

    fn on_floats(&mut self, x: &Value) -> Value {
        let unary = ["fneg", "fabs", "floor", "ceil", "trunc", "sqrt"];
        let name = if self.rng.u8(..4) == 0 {
            self.one_of(&unary)
        } else {
            self.one_of(&["fadd", "fsub", "fmul", "fdiv", "copysign", "minnum", "maxnum"])
        };
        if unary.contains(&name) {
            return if name == "fneg" { self.emit(x.ty, format_args!("fneg {x}")) } else { self.intrinsic(name, &[x]) };
        }
        let y = self.operand(x.ty);
        if name.starts_with('f') { self.binary(name, x, &y) } else { self.intrinsic(name, &[x, &y]) }
    }

    /// The result, and the second operand.
    pub(super) fn compare(&mut self, x: &Value) -> (Value, Value) {
        let (y, integer) =
            (self.operand(x.ty), self.one_of(&["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]));
        let float = self.one_of(&[
            "oeq", "one", "olt", "ole", "ogt", "oge", "ord", "uno", "ueq", "une", "ult", "ule", "ugt", "uge",
        ]);
        let (name, condition) = if x.ty.is_float { ("fcmp", float) } else { ("icmp", integer) };
        (self.emit(x.ty.of_ints(1), format_args!("{name} {condition} {x}, {}", y.text)), y)
    }

    /// Often a minimum or a maximum in disguise.
    fn choice(&mut self, x: &Value) -> Value {
        let (test, y) = self.compare(x);
        if self.rng.bool() {
            return self.select(&test, x, &y);
        }
        let ty = Ty { is_float: self.rng.u8(..4) == 0, ..x.ty }.with_random_width(&mut self.rng, self.profile.formats);
        let (then, otherwise) = (self.operand(ty), self.operand(ty));
        self.select(&test, &then, &otherwise)
    }

    fn cast(&mut self, x: &Value) -> Value {
        let is_float = self.rng.u8(..4) < if x.ty.is_float { 2 } else { 1 } && x.ty.bits <= 64;
        let mut to = Ty { is_float, ..x.ty }.with_random_width(&mut self.rng, self.profile.formats);
        let sign = self.one_of(&["s", "u"]);
        let name = match (x.ty.is_float, is_float) {
            _ if to == x.ty => return self.emit(to, format_args!("freeze {x}")),
            (true, false) => {
                to.bits = to.bits.min(64);
                let text =
                    self.call(&to.to_string(), &format!("fpto{sign}i.sat.{}.{}", to.suffix(), x.ty.suffix()), &[x]);
                return Value { ty: to, text };
            }
            (false, true) => &format!("{sign}itofp"),
            (true, true) => ["fptrunc", "fpext"][usize::from(to.bits > x.ty.bits)],
            _ if to.bits < x.ty.bits => "trunc",
            _ => ["zext", "sext"][usize::from(sign == "s")],
        };
        self.emit(to, format_args!("{name} {x} to {to}"))
    }

    /// A float stays one, since the bits of a NaN are not defined.
    fn bitcast(&mut self, x: &Value) -> Value {
        let size = x.ty.size();
        let fits = |&lanes: &u32| size.is_multiple_of(lanes) && size / lanes <= 129;
        let shapes: Vec<_> = (1..=32).filter(fits).collect();
        if x.ty.is_float || shapes.is_empty() {
            return self.cast(x);
        }
        let lanes = self.one_of(&shapes);
        let is_float = self.profile.formats.contains(&(size / lanes)) && self.rng.u8(..3) == 0;
        let to = Ty { bits: size / lanes, is_float, lanes: (lanes > 1).then_some(lanes) };
        self.emit(to, format_args!("bitcast {x} to {to}"))
    }

    fn insert_in_vector(&mut self, x: &Value) -> Value {
        let ty = Ty { lanes: Some(self.one_of(&[2, 3, 4, 8])), ..x.ty };
        let (vector, index) = (self.operand(ty), self.below(Ty::int(32), ty.count()));
        self.emit(ty, format_args!("insertelement {vector}, {x}, {index}"))
    }

    fn across_lanes(&mut self, x: &Value) -> Value {
        let (ty, count) = (x.ty, x.ty.count());
        match self.rng.u8(..6) {
            0 => {
                let index = self.below(Ty::int(32), count);
                self.emit(ty.lane(), format_args!("extractelement {x}, {index}"))
            }
            1 => {
                let (lane, index) = (self.operand(ty.lane()), self.below(Ty::int(32), count));
                self.emit(ty, format_args!("insertelement {x}, {lane}, {index}"))
            }
            2 if !ty.is_float => {
                let name = self.one_of(&["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"]);
                Value {
                    ty: ty.lane(),
                    text: self.call(&ty.lane().to_string(), &format!("vector.reduce.{name}.{}", ty.suffix()), &[x]),
                }
            }
            _ => {
                let lanes = self.one_of(&[
                    count,
                    count,
                    count.div_ceil(2),
                    if ty.size() <= 256 && count <= 8 { 2 * count } else { count },
                ]);
                let (y, mask) = (self.operand(ty), Ty { lanes: Some(lanes), ..Ty::int(32) });
                let (mut next, step, is_regular) = (self.rng.u32(..2 * count), self.rng.u32(..3), self.rng.bool());
                let picks = mask.constant(|| {
                    next = if is_regular { (next + step) % (2 * count) } else { self.rng.u32(..2 * count) };
                    next.to_string()
                });
                self.emit(Ty { lanes: Some(lanes), ..ty }, format_args!("shufflevector {x}, {y}, {mask} {picks}"))
            }
        }
    }
}
