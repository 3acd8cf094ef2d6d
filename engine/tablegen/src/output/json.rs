//! `--dump-json`. The output of a large target is hundreds of megabytes, so it is streamed.

use std::io::{self, Write};
use std::path::Path;

use rustc_hash::FxHashMap;

use crate::source::Sources;
use crate::store::{Op, RecordId, Store, Symbol, Term};

const FLUSH_AT: usize = 1 << 16;
/// The text of values is remembered up to this many bytes, since most of them occur again.
const CACHE_BYTES: usize = 32 << 20;

pub(crate) fn write_json(store: &Store, sources: &Sources, out: &mut dyn Write) -> io::Result<()> {
    let mut json = Json {
        store,
        sources,
        out: Vec::new(),
        cache: Default::default(),
        cached: Vec::new(),
        orders: Default::default(),
    };
    let defs = store.sorted_by_name(store.def_order.iter().copied());
    json.raw("{\"!instanceof\":");
    json.instances(&defs);
    json.raw(",\"!tablegen_json_version\":1");
    for def in defs {
        json.raw(",");
        json.def(def);
        if json.out.len() >= FLUSH_AT {
            out.write_all(&json.out)?;
            json.out.clear();
        }
    }
    json.raw("}\n");
    out.write_all(&json.out)
}

struct Json<'a> {
    store: &'a Store,
    sources: &'a Sources,
    out: Vec<u8>,
    /// Where in `cached` a term's text is.
    cache: FxHashMap<Term, (u32, u32)>,
    cached: Vec<u8>,
    /// For a list of field names, their indices in alphabetical order.
    orders: FxHashMap<Vec<Symbol>, std::rc::Rc<[usize]>>,
}

impl Json<'_> {
    fn raw(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    fn string(&mut self, text: &str) {
        self.out.push(b'"');
        let mut rest = text.as_bytes();
        while let Some(at) = rest.iter().position(|&byte| byte < b' ' || byte == b'"' || byte == b'\\') {
            self.out.extend_from_slice(&rest[..at]);
            match rest[at] {
                b'\n' => self.raw("\\n"),
                b'\t' => self.raw("\\t"),
                b'\r' => self.raw("\\r"),
                byte @ (b'"' | b'\\') => self.out.extend([b'\\', byte]),
                byte => self.raw(&format!("\\u{byte:04x}")),
            }
            rest = &rest[at + 1..];
        }
        self.out.extend_from_slice(rest);
        self.out.push(b'"');
    }

    fn sequence<T>(
        &mut self,
        [open, close]: [u8; 2],
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        self.out.push(open);
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.out.push(b',');
            }
            write(self, item);
        }
        self.out.push(close);
    }

    fn names(&mut self, ids: &[RecordId]) {
        self.sequence(*b"[]", ids, |json, &id| json.string(json.store.name(id)));
    }

    fn instances(&mut self, defs: &[RecordId]) {
        let store = self.store;
        let mut instances = FxHashMap::<RecordId, Vec<RecordId>>::default();
        for &def in defs {
            store.records.for_each_ancestor(def, &mut |class| instances.entry(class).or_default().push(def));
        }
        self.sequence(*b"{}", store.sorted_by_name(store.classes.values().copied()), |json, class| {
            json.string(store.name(class));
            json.raw(":");
            json.names(instances.get(&class).map_or(&[], Vec::as_slice));
        });
    }

    fn def(&mut self, id: RecordId) {
        let store = self.store;
        let record = &store.records[id];
        self.string(store.name(id));
        self.raw(if record.anonymous {
            ":{\"!anonymous\":true,\"!fields\":"
        } else {
            ":{\"!anonymous\":false,\"!fields\":"
        });
        let loose = record.fields.iter().filter(|field| field.loose);
        self.sequence(*b"[]", loose, |json, field| json.string(&store.symbols[field.name]));
        self.raw(",\"!locs\":");
        self.sequence(*b"[]", &record.spans, |json, &span| {
            let (file, line) = json.sources.file_and_line(span);
            json.string(&format!("{}:{line}", Path::new(file).file_name().unwrap_or_default().display()));
        });
        self.raw(",\"!name\":");
        self.string(store.name(id));
        self.raw(",\"!superclasses\":");
        self.names(&store.records.ancestors(id));
        let order =
            self.orders.entry(record.fields.iter().map(|field| field.name).collect()).or_insert_with_key(|names| {
                let mut order: Vec<_> = (0..names.len()).collect();
                order.sort_by_key(|&index| &store.symbols[names[index]]);
                order.into()
            });
        for field in order.clone().iter().map(|&index| &record.fields[index]) {
            // A field's name is an identifier, which needs no escapes.
            self.raw(",\"");
            self.raw(&store.symbols[field.name]);
            self.raw("\":");
            self.value(field.value);
        }
        self.raw("}");
    }

    fn value(&mut self, term: Term) {
        if self.store.terms[term].op == Op::Bit {
            return self.out.push(if term == Term::bit(true) { b'1' } else { b'0' });
        }
        if let Some(&(start, end)) = self.cache.get(&term) {
            return self.out.extend_from_slice(&self.cached[start as usize..end as usize]);
        }
        let start = self.out.len();
        self.uncached_value(term);
        let (text, at) = (&self.out[start..], self.cached.len());
        if text.len() <= 512 && at < CACHE_BYTES {
            self.cached.extend_from_slice(text);
            self.cache.insert(term, (at as u32, self.cached.len() as u32));
        }
    }

    fn uncached_value(&mut self, term: Term) {
        let store = self.store;
        let (node, operands) = (&store.terms[term], store.terms.operands(term));
        match node.op {
            Op::Unset => self.raw("null"),
            Op::Int => self.raw(&(node.number as i64).to_string()),
            Op::String | Op::Code => self.string(&store.symbols[node.symbol()]),
            Op::Bits | Op::List => self.sequence(*b"[]", operands, |json, &item| json.value(item)),
            _ => self.object(term),
        }
    }

    fn object(&mut self, term: Term) {
        let store = self.store;
        let (node, operands) = (&store.terms[term], store.terms.operands(term));
        let mut variable = None;
        match node.op {
            Op::Def => {
                self.raw("{\"def\":");
                self.string(store.name(node.record()));
                self.raw(",\"kind\":\"def\"");
            }
            Op::Dag => self.dag(operands),
            Op::Var => {
                self.raw("{\"kind\":\"var\"");
                variable = Some(node.symbol());
            }
            Op::BitOf if store.terms[operands[0]].op == Op::Var => {
                self.raw(&format!("{{\"index\":{},\"kind\":\"varbit\"", node.number));
                variable = Some(store.terms[operands[0]].symbol());
            }
            _ => self.raw("{\"kind\":\"complex\""),
        }
        self.raw(",\"printable\":");
        self.string(&store.show(term).to_string());
        if let Some(variable) = variable {
            self.raw(",\"var\":");
            self.string(&store.symbols[variable]);
        }
        self.raw("}");
    }

    fn dag(&mut self, pairs: &[Term]) {
        self.raw("{\"args\":");
        self.sequence(*b"[]", pairs[2..].chunks(2), |json, pair| {
            json.sequence(*b"[]", pair, |json, &part| json.value(part))
        });
        self.raw(",\"kind\":\"dag\"");
        if pairs[1] != Term::UNSET {
            self.raw(",\"name\":");
            self.value(pairs[1]);
        }
        self.raw(",\"operator\":");
        self.value(pairs[0]);
    }
}
