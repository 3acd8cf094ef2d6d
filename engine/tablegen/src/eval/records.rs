//! Builds records: inheritance, assignment, instances of classes, and final resolution.

use smallvec::SmallVec;

use super::fold::Folded;
use super::{Binding, Env, Phase};
use crate::error::{Context, Result, fail, fail_at};
use crate::limits;
use crate::store::{Check, Field, Op, Operands, RecordData, RecordId, Store, Symbol, Term, Type};

impl Store {
    /// Gives a field a value, converted to its type.
    pub(crate) fn assign(&mut self, field: &mut Field, value: Term) -> Result<()> {
        let Some(converted) = self.field_value(value, field.ty) else {
            let (name, ty) = (&self.symbols[field.name], self.show_type(field.ty));
            return fail(format!("'{name}' has type '{ty}' and cannot hold {}", self.describe(value)));
        };
        field.value = converted;
        Ok(())
    }

    /// Adds a field. One of the same name keeps its type and takes the new value.
    pub(crate) fn add_field(&mut self, fields: &mut Vec<Field>, field: Field) -> Result<usize> {
        match fields.iter().position(|known| known.name == field.name) {
            Some(index) => self.assign(&mut fields[index], field.value).map(|()| index),
            None => {
                fields.push(field);
                Ok(fields.len() - 1)
            }
        }
    }

    /// `let name{bits} = value`, with the bits listed from the value's least significant one up.
    pub(crate) fn set_field(
        &mut self,
        record: &mut RecordData,
        name: Symbol,
        bits: &[usize],
        value: Term,
    ) -> Result<()> {
        let Some(index) = record.field_index(name) else {
            return fail(format!("'{}' has no field '{}'", self.show_name(record.name), &self.symbols[name]));
        };
        let field = &mut record.fields[index];
        if !bits.is_empty() {
            return self.set_bits(field, bits, value);
        }
        if self.terms[value].op == Op::Var && self.terms[value].symbol() == name {
            return fail(format!("'{}' cannot be set to itself", &self.symbols[name]));
        }
        self.assign(field, value)
    }

    fn set_bits(&mut self, field: &mut Field, indices: &[usize], value: Term) -> Result<()> {
        let Some(width) = self.types.width(field.ty) else {
            return fail(format!(
                "'{}' has no bits to set: its type is '{}'",
                &self.symbols[field.name],
                self.show_type(field.ty)
            ));
        };
        let ty = self.types.bits(indices.len());
        let Some(source) = self.coerce(value, ty) else {
            return fail(format!("{} bits cannot hold {}", indices.len(), self.describe(value)));
        };
        let (mut bits, mut seen) = (Operands::from_slice(self.terms.operands(field.value)), vec![false; width]);
        for (from, &to) in indices.iter().enumerate() {
            match seen.get_mut(to).map(|seen| std::mem::replace(seen, true)) {
                None => return fail(format!("'{}' has no bit {to}", &self.symbols[field.name])),
                Some(true) => return fail(format!("bit {to} of '{}' is set twice", &self.symbols[field.name])),
                Some(false) => bits[to] = self.bit_of(source, from),
            }
        }
        field.value = self.bits(&bits);
        Ok(())
    }

    #[inline]
    fn resolve_field(&mut self, field: &mut Field, env: &mut Env) -> Result<()> {
        let value = self.resolve(field.value, env)?;
        if value == field.value { Ok(()) } else { self.assign(field, value) }
    }

    pub(crate) fn resolve_check(&mut self, check: Check, env: &mut Env) -> Result<Check> {
        let condition = check.condition.map(|condition| self.resolve(condition, env)).transpose().at(check.span)?;
        Ok(Check { condition, message: self.resolve(check.message, env).at(check.span)?, ..check })
    }

    pub(crate) fn resolve_record(&mut self, record: &mut RecordData, env: &mut Env) -> Result<()> {
        record.name = self.resolve(record.name, env)?;
        record.fields.iter_mut().try_for_each(|field| self.resolve_field(field, env))?;
        record.checks.iter_mut().try_for_each(|check| self.resolve_check(*check, env).map(|new| *check = new))
    }

    /// Binds a template's parameters to `arguments` (pairs, as in [`Op::Instance`]) or else to their defaults.
    pub(crate) fn bind(&self, template: RecordId, arguments: &[Term]) -> SmallVec<[Binding; 8]> {
        let params = self.records[template].params().iter();
        let mut bindings: SmallVec<_> = params.map(|param| Binding::new(param.name, param.value)).collect();
        for &[key, value] in arguments.as_chunks().0 {
            let key = self.terms[key].number as i64;
            let binding: &mut Binding = &mut bindings[key.max(!key) as usize];
            binding.value = value;
        }
        bindings
    }

    /// Makes `record` derive from `class`, whose variables `bindings` replace. `NAME` is added to them here.
    pub(crate) fn inherit(&mut self, record: &mut RecordData, class: RecordId, bindings: &[Binding]) -> Result<()> {
        if self.records.any_derives(&record.parents, class) {
            return fail(format!("'{}' already derives from '{}'", self.show_name(record.name), self.name(class)));
        }
        let name = record.template.as_ref().map_or(record.name, |own| self.terms.var(own.name, Type::STRING));
        let mut bindings = SmallVec::<[Binding; 16]>::from_slice(bindings);
        bindings.extend(self.records[class].template.as_ref().map(|template| Binding::new(template.name, name)));
        self.copy_members(record, class, &mut Env::new(&bindings, Phase::Draft))
    }

    fn copy_members(&mut self, record: &mut RecordData, class: RecordId, env: &mut Env) -> Result<()> {
        let (own, len) = (record.fields.len(), self.records[class].fields.len());
        record.fields.reserve_exact(len);
        for index in 0..len {
            let mut field = self.records[class].fields[index];
            self.resolve_field(&mut field, env)?;
            match record.fields[..own].iter_mut().find(|known| known.name == field.name) {
                Some(known) => self.assign(known, field.value)?,
                None => record.fields.push(field),
            }
        }
        for index in 0..self.records[class].checks.len() {
            record.checks.push(self.resolve_check(self.records[class].checks[index], env)?);
        }
        record.parents.push(class);
        Ok(())
    }

    /// The def that `Class<arguments>` stands for, once the arguments have no variables.
    pub(super) fn instance(&mut self, ty: Type, number: u64, arguments: &[Term]) -> Folded {
        if arguments.iter().any(|&argument| self.any_free_variable(argument, &|_| true)) {
            return Ok(None);
        }
        let term = self.terms.make(Op::Instance, ty, number & u64::from(u32::MAX), arguments);
        if let Some(&def) = self.instances.get(&term) {
            return Ok(Some(def));
        }
        let class = self.terms[term].record();
        if self.usage.instance_depth == limits::INSTANCE_DEPTH {
            let (name, limit) = (self.name(class), limits::INSTANCE_DEPTH);
            return fail(format!("runaway recursion: instances of '{name}' nest more than {limit} deep"));
        }
        let span = self.instance_sites[(number >> 32) as usize];
        let mut record = RecordData { anonymous: true, ..RecordData::new(self.anonymous_name(), span) };
        let mut env = Env::new(&self.bind(class, arguments), Phase::Draft);
        self.usage.instance_depth += 1;
        let def = self.copy_members(&mut record, class, &mut env).and_then(|()| self.finish(record));
        self.usage.instance_depth -= 1;
        let def = def.during(span, || format!("in the instance {}", self.quote(term)))?;
        let def = self.def_term(def);
        self.instances.insert(term, def);
        Ok(Some(def))
    }

    pub(crate) fn count_expansions(&mut self, count: usize) -> Result<()> {
        self.usage.expansions += count;
        self.check_room_to_expand(0)
    }

    pub(crate) fn check_room_to_expand(&self, count: usize) -> Result<()> {
        if self.usage.expansions.saturating_add(count) > limits::EXPANSIONS {
            return fail(format!("loops and records number more than {} together", limits::EXPANSIONS));
        }
        Ok(())
    }

    /// Final resolution: replaces references among the record's fields, runs its checks and makes it a def.
    pub(crate) fn finish(&mut self, mut record: RecordData) -> Result<RecordId> {
        self.count_expansions(1)?;
        record.ty = self.record_type(&record.parents);
        let checks = std::mem::take(&mut record.checks);
        let id = self.records.push(record);
        let mut env = Env::for_fields(id);
        let name = self.finish_name(id, &mut env)?;
        for index in 0..self.records[id].fields.len() {
            let mut field = self.records[id].fields[index];
            self.resolve_field(&mut field, &mut env)?;
            self.check_parts(field.value)?;
            if self.terms[field.value].height > limits::VALUE_HEIGHT {
                return fail(format!("'{}' nests more than {} deep", &self.symbols[field.name], limits::VALUE_HEIGHT));
            }
            self.records[id].fields[index] = field;
        }
        for check in checks {
            let check = self.resolve_check(check, &mut env)?;
            self.run_check(check)?;
        }
        if *self.defs.entry(name).or_insert(id) == id {
            self.def_order.push(id);
        } else {
            let message = format!("an anonymous defm makes '{}' more than once; only the first is kept", self.name(id));
            self.notes.push((self.records[id].spans[0], message));
        }
        Ok(id)
    }

    fn finish_name(&mut self, id: RecordId, env: &mut Env) -> Result<Symbol> {
        let written = self.records[id].name;
        let mut name = self.resolve(written, env)?;
        let taken = self.terms.as_text(name).is_some_and(|name| self.defs.contains_key(&name));
        if self.records[id].anonymous {
            env.renamed = Some((written, if taken { self.anonymous_name() } else { written }));
            name = self.resolve(written, env)?;
        } else if taken && name == written {
            let earlier = self.terms.as_text(name).map(|name| self.records[self.defs[&name]].spans[0]);
            return fail_at(self.records[id].spans[0], format!("def '{}' is defined twice", self.show_name(name)))
                .during(earlier.unwrap_or_default(), || "the first definition is here".into());
        }
        self.records[id].name = name;
        self.terms
            .as_text(name)
            .map_or_else(|| fail(format!("the name {} does not resolve to a string", self.quote(name))), Ok)
    }

    /// Refuses a def with a field that is still an expression. A bit may refer to a field without a value.
    pub(crate) fn check_concrete(&self, id: RecordId) -> Result<()> {
        let record = &self.records[id];
        let is_field = |term: Term| self.terms[term].op == Op::Var && record.field(self.terms[term].symbol()).is_some();
        let is_settled_bit = |&bit: &Term| match self.terms[bit].op {
            Op::BitOf => is_field(self.terms.operands(bit)[0]),
            op => op == Op::Var || self.terms[bit].concrete,
        };
        let is_settled = |value: Term| {
            self.terms[value].concrete
                || self.terms[value].op == Op::Bits && self.terms.operands(value).iter().all(is_settled_bit)
        };
        match record.fields.iter().find(|field| !field.loose && !is_settled(field.value)) {
            None => Ok(()),
            Some(field) => {
                if let (Op::Cast, &[operand]) = (self.terms[field.value].op, self.terms.operands(field.value))
                    && let Some(def) = self.terms.as_def(operand)
                {
                    return self.wrong_class(def, self.terms[field.value].ty);
                }

                let (field, value) = (&self.symbols[field.name], self.quote(field.value));
                fail(format!("field '{field}' of '{}' does not resolve to a value: {value}", self.name(id)))
            }
        }
    }

    pub(crate) fn run_check(&mut self, Check { span, condition, message }: Check) -> Result<()> {
        let message = self.resolve(message, &mut Env::new(&[], Phase::Final(None))).at(span)?;
        let text = self.as_str(message);
        match (condition.map(|condition| (condition, self.terms.to_int(condition))), text) {
            (None, Some(text)) => self.notes.push((span, text.to_owned())),
            (None, None) => return fail_at(span, format!("dump needs a string, not {}", self.describe(message))),
            (Some((condition, None)), _) => {
                return fail_at(
                    span,
                    format!("assert needs a known bit, bits or int, not {}", self.describe(condition)),
                );
            }
            (Some((_, Some(0))), _) => return fail_at(span, format!("assertion failed: {}", self.show_name(message))),
            (Some(_), _) => {}
        }
        Ok(())
    }
}
