//! Attributes, attribute groups and calling conventions.

use rustc_hash::FxHashMap;

use super::{Parser, Result, Token, fail};
use crate::{Attr, AttrSet, Attribute, AttrsId, CallingConv};

/// Attributes as written: groups are usually defined after their uses.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Written {
    pub(super) attributes: smallvec::SmallVec<[Attribute; 2]>,
    groups: smallvec::SmallVec<[u32; 2]>,
}

#[derive(Default)]
pub(super) struct AttributeTables {
    ids: FxHashMap<Written, AttrsId>,
    groups: FxHashMap<u32, Vec<Attribute>>,
    /// The set that most arguments have.
    no_undef: Option<AttrsId>,
}

impl Parser<'_> {
    pub(super) fn calling_conv(&mut self) -> Result<CallingConv> {
        if self.eat_word("cc") {
            return self.number().map(CallingConv);
        }
        let numbered = |word: &str| word.strip_prefix("cc")?.parse().ok().map(CallingConv);
        Ok(self.eat_keyword(|word| CallingConv::from_keyword(word).or_else(|| numbered(word))).unwrap_or_default())
    }

    /// Any attributes that come next.
    #[inline]
    pub(super) fn attrs(&mut self) -> Result<AttrsId> {
        if !matches!(self.token, Token::Word(_) | Token::String(_) | Token::AttrGroup(_)) {
            return Ok(AttrsId::EMPTY);
        }
        match (self.token, self.attributes.no_undef) {
            (Token::Word("ptr" | "void"), _) => Ok(AttrsId::EMPTY),
            (Token::Word("noundef"), Some(known)) if self.lexer.precedes_operand() => {
                self.advance();
                Ok(known)
            }
            _ => self.written_attrs().map(|written| self.intern_attrs(written)),
        }
    }

    pub(super) fn intern_attrs(&mut self, written: Written) -> AttrsId {
        if written.attributes.is_empty() && written.groups.is_empty() {
            return AttrsId::EMPTY;
        }
        let sets = &mut self.module.attributes;
        *self.attributes.ids.entry(written).or_insert_with_key(|new| {
            let id = sets.push(AttrSet(new.attributes.to_vec()));
            if new.groups.is_empty() && new.attributes[..] == [Attribute::Flag(Attr::NoUndef)] {
                self.attributes.no_undef = Some(id);
            }
            id
        })
    }

    pub(super) fn written_attrs(&mut self) -> Result<Written> {
        let mut written = Written::default();
        loop {
            if let Some(attr) = self.eat_keyword(Attr::from_keyword) {
                written.attributes.extend(self.attribute(attr)?);
            } else if let Token::AttrGroup(group) = self.token {
                self.advance();
                written.groups.push(group);
            } else if let Token::String(_) = self.token {
                let key = self.string()?.into();
                let value = if self.eat(b'=') { self.string()?.into() } else { Box::default() };
                written.attributes.push(Attribute::String(key, value));
            } else {
                return Ok(written);
            }
        }
    }

    /// The arguments of an attribute. `align 0` is no attribute at all.
    fn attribute(&mut self, attr: Attr) -> Result<Option<Attribute>> {
        Ok(Some(match attr {
            Attr::Align | Attr::AlignStack => {
                self.eat(b'=');
                let align = if self.at(b'(') { self.parenthesized(Self::alignment) } else { self.alignment() }?;
                return Ok(align.map(|align| Attribute::Int(attr, align.bytes())));
            }
            Attr::Dereferenceable | Attr::DereferenceableOrNull => {
                Attribute::Int(attr, self.parenthesized(Self::number)?)
            }
            Attr::ByRef | Attr::ByVal | Attr::ElementType | Attr::InAlloca | Attr::Preallocated | Attr::SRet => {
                Attribute::Type(attr, self.parenthesized(Self::any_type)?)
            }
            Attr::Range => self.parenthesized(|parser| {
                let position = parser.position();
                let ty = parser.ty()?;
                let low = parser.constant(ty)?;
                parser.expect(b',')?;
                let high = parser.constant(ty)?;
                match parser.module.constants.int(low).and(parser.module.constants.int(high)) {
                    Some(_) => Ok(Attribute::Range(low, high)),
                    None => fail(position, "the bounds of a range must be integers"),
                }
            })?,
            _ if self.at(b'(') => Attribute::Text(attr, String::from_utf8_lossy(self.skip_parenthesized()?).into()),
            _ => Attribute::Flag(attr),
        }))
    }

    /// What follows the word `attributes`.
    pub(super) fn attribute_group(&mut self) -> Result<()> {
        let Token::AttrGroup(group) = self.token else { return self.expected("'#' and a group's number") };
        self.advance();
        self.expect(b'=')?;
        self.expect(b'{')?;
        let written = self.written_attrs()?;
        self.attributes.groups.entry(group).or_default().extend(written.attributes);
        if self.eat(b'}') { Ok(()) } else { self.expected("an attribute or '}'") }
    }

    /// Splices groups into the sets that name them. As in LLVM, a group that is never defined is empty.
    pub(super) fn finish_attributes(&mut self) {
        for (written, &id) in &self.attributes.ids {
            let groups = written.groups.iter().filter_map(|group| self.attributes.groups.get(group));
            self.module.attributes[id].0.extend(groups.flatten().cloned());
        }
    }
}
