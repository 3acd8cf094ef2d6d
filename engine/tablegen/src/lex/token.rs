//! Tokens.

use crate::store::{Op, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token {
    Ident(Symbol),
    /// A reserved word, or punctuation.
    Fixed(Fixed),
    Int(i64),
    /// `0b...`, with its number of digits.
    Binary(i64, u32),
    String(Symbol),
    Code(Symbol),
    /// `$name`
    VarName(Symbol),
    Operator(Op),
    End,
}

macro_rules! fixed_tokens {
    ($($variant:ident = $text:literal),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Fixed {
            $($variant),*
        }

        impl Fixed {
            pub(crate) fn from_text(text: &str) -> Option<Self> {
                match text {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub(crate) fn text(self) -> &'static str {
                match self {
                    $(Self::$variant => $text),*
                }
            }
        }
    };
}

fixed_tokens! {
    Assert = "assert", Bit = "bit", Bits = "bits", Class = "class", Code = "code", Dag = "dag", Def = "def",
    Defm = "defm", Defset = "defset", Deftype = "deftype", Defvar = "defvar", Dump = "dump", Else = "else",
    False = "false", Field = "field", Foreach = "foreach", If = "if", In = "in", Include = "include", Int = "int",
    Let = "let", List = "list", Multiclass = "multiclass", String = "string", Then = "then", True = "true",
    Minus = "-", Plus = "+", OpenBracket = "[", CloseBracket = "]", OpenBrace = "{", CloseBrace = "}",
    OpenParen = "(", CloseParen = ")", Less = "<", Greater = ">", Colon = ":", Semicolon = ";", Comma = ",",
    Dot = ".", Ellipsis = "...", Equal = "=", Question = "?", Paste = "#",
}
