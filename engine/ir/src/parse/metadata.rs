//! Metadata. Debug information is passed over without being tokenized.

use rustc_hash::FxHashMap;

use super::{Parser, Result, Token, fail, unescape};
use crate::{Attachments, MdId, MdKind, MdNode, Metadata, Position};

#[derive(Default)]
pub(super) struct MetadataTables<'a> {
    /// With the place of the first use, until the node is defined.
    numbered: FxHashMap<u32, (MdId, Option<Position>)>,
    kinds: FxHashMap<&'a str, MdKind>,
}

fn unescaped(name: &str) -> String {
    String::from_utf8_lossy(&unescape(name.as_bytes())).into_owned()
}

impl<'a> Parser<'a> {
    fn numbered_node(&mut self, number: u32) -> &mut (MdId, Option<Position>) {
        let position = self.position();
        self.advance();
        let nodes = &mut self.module.metadata;
        self.metadata.numbered.entry(number).or_insert_with(|| (nodes.push(MdNode::default()), Some(position)))
    }

    /// `!0 = ...`
    pub(super) fn metadata_definition(&mut self, number: u32) -> Result<()> {
        let position = self.position();
        let (id, first_use) = self.numbered_node(number);
        if first_use.take().is_none() {
            return fail(position, format!("metadata '!{number}' is defined twice"));
        }
        let id = *id;
        self.expect(b'=')?;
        self.module.metadata[id] = self.node_body()?;
        Ok(())
    }

    /// `!name = !{...}`
    pub(super) fn named_metadata(&mut self, name: &str) -> Result<()> {
        self.advance();
        b"=!{".iter().try_for_each(|&punct| self.expect(punct))?;
        let nodes = self.collect(b'}', Self::node)?;
        match name {
            "llvm.dbg.cu" => self.module.had_debug_info |= !nodes.is_empty(),
            _ => self.module.named_metadata.push((unescaped(name), nodes)),
        }
        Ok(())
    }

    fn node_body(&mut self) -> Result<MdNode> {
        let distinct = self.eat_word("distinct");
        if let Token::MetaName(_) = self.token {
            self.advance();
            self.skip_parenthesized()?;
            return Ok(MdNode::default());
        }
        if !self.eat(b'!') {
            return self.expected("a metadata node");
        }
        self.expect(b'{')?;
        let operands = self.nested(|parser| parser.collect(b'}', Self::metadata_operand))?;
        Ok(MdNode { distinct, operands })
    }

    fn node(&mut self) -> Result<MdId> {
        if let Token::MetaId(number) = self.token {
            return Ok(self.numbered_node(number).0);
        }
        let node = self.node_body()?;
        Ok(self.module.metadata.push(node))
    }

    pub(super) fn metadata_operand(&mut self) -> Result<Metadata> {
        match self.token {
            Token::Word("null") => {
                self.advance();
                Ok(Metadata::Null)
            }
            Token::Punct(b'!') if matches!(self.peek(), Token::String(_)) => {
                self.advance();
                Ok(Metadata::String(self.bytes()?.into()))
            }
            Token::Punct(b'!') | Token::MetaId(_) | Token::MetaName(_) => self.node().map(Metadata::Node),
            _ => self.typed_constant().map(Metadata::Const),
        }
    }

    /// Reads one `!name !node` if it comes next.
    pub(super) fn attachment(&mut self, attachments: &mut Attachments) -> Result<bool> {
        let Token::MetaName(name) = self.token else { return Ok(false) };
        self.advance();
        let node = self.node()?;
        if name == "tbaa" {
            attachments.0.push((MdKind::TBAA, node));
        } else if !matches!(name, "dbg" | "DIAssignID" | "heapallocsite") {
            let module = &mut self.module;
            let kind = *self.metadata.kinds.entry(name).or_insert_with(|| {
                let name = unescaped(name);
                module.metadata_kind(&name).unwrap_or_else(|| module.metadata_kinds.push(name.into()))
            });
            attachments.0.push((kind, node));
        }
        Ok(true)
    }

    pub(super) fn finish_metadata(&mut self) -> Result<()> {
        let undefined = self.metadata.numbered.iter().filter_map(|(number, (_, used))| Some(((*used)?, number)));
        undefined.min().map_or(Ok(()), |(used, number)| fail(used, format!("metadata '!{number}' is not defined")))
    }
}
