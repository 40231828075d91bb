//! Splits assembly into tokens. Comments and white space are dropped.

use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// A word that starts with `%`.
    Id,
    /// A word that starts with `Op` and a capital.
    Opcode,
    /// A word that starts with `!`.
    Immediate,
    /// Any other word: a number or an enumerant, if all is well.
    Word,
    String,
    /// A string with no closing quote, or with something stuck to it.
    BrokenString,
    Equals,
    /// One of `(`, `)` and `,`.
    Punctuation,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: TokenKind,
    pub starts_line: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Lexer<'a> {
    text: &'a [u8],
    at: usize,
}

/// Whether each byte ends a word.
static ENDS_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut delimiters: &[u8] = b" \t\r\n;=(),";
    while let [delimiter, rest @ ..] = delimiters {
        table[*delimiter as usize] = true;
        delimiters = rest;
    }
    table
};

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        let byte_order_mark = if text.starts_with('\u{feff}') { 3 } else { 0 };
        Self { text: text.as_bytes(), at: byte_order_mark }
    }

    /// After the last token, this gives `End` for ever.
    #[inline(always)]
    pub fn token(&mut self) -> Token {
        let starts_line = self.skip_space();
        let start = self.at;
        let kind = match self.text[start..] {
            [] => TokenKind::End,
            [b'"', ..] => self.string(),
            [mark @ (b'=' | b'(' | b')' | b','), ..] => {
                self.at += 1;
                if mark == b'=' { TokenKind::Equals } else { TokenKind::Punctuation }
            }
            [b'%', ..] => self.word(TokenKind::Id),
            [b'!', ..] => self.word(TokenKind::Immediate),
            [b'O', b'p', b'A'..=b'Z', ..] => self.word(TokenKind::Opcode),
            _ => self.word(TokenKind::Word),
        };
        Token { kind, starts_line, span: Span::new(start, self.at) }
    }

    /// Returns whether a line ended.
    #[inline(always)]
    fn skip_space(&mut self) -> bool {
        let (mut at, mut passed_line_end) = (self.at, false);
        while let Some(&byte) = self.text.get(at) {
            match byte {
                b' ' | b'\t' => at += 1,
                b'\n' | b'\r' => (at, passed_line_end) = (self.past_indentation(at + 1), true),
                b';' => at = self.line_end(at),
                _ => break,
            }
        }
        self.at = at;
        passed_line_end
    }

    /// Passes spaces eight at a time: they are a quarter of a disassembly.
    #[inline(always)]
    fn past_indentation(&self, mut at: usize) -> usize {
        while let Some(&bytes) = self.text[at..].first_chunk::<8>() {
            let others = u64::from_le_bytes(bytes) ^ u64::from_le_bytes([b' '; 8]);
            at += others.trailing_zeros() as usize / 8;
            if others != 0 {
                break;
            }
        }
        at
    }

    #[inline(always)]
    fn word(&mut self, kind: TokenKind) -> TokenKind {
        self.at = self.past_letters(self.at + 1);
        let rest = &self.text[self.at..];
        self.at += rest.iter().position(|&byte| ENDS_WORD[usize::from(byte)]).unwrap_or(rest.len());
        kind
    }

    /// Passes bytes that cannot end a word, eight at a time.
    #[inline(always)]
    fn past_letters(&self, mut at: usize) -> usize {
        let each = |byte| u64::from_le_bytes([byte; 8]);
        // Marks the first byte that is below `bound`, and maybe later ones.
        let below = |bytes: u64, bound| bytes.wrapping_sub(each(bound)) & !bytes & each(0x80);
        while let Some(&bytes) = self.text[at..].first_chunk::<8>() {
            let bytes = u64::from_le_bytes(bytes);
            let stops = below(bytes, b',' + 1)
                | below(bytes ^ each(b';'), 1)
                | below(bytes ^ each(b'='), 1);
            at += stops.trailing_zeros() as usize / 8;
            if stops != 0 {
                break;
            }
        }
        at
    }

    /// A string may span lines. A broken one ends with its first line, since the quote that
    /// seemed to close it most likely opens a later string.
    fn string(&mut self) -> TokenKind {
        let mut at = self.at + 1;
        while let Some(found) =
            self.text.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest))
        {
            at += found + 1;
            if self.text[at - 1] == b'\\' {
                at += 1;
            } else if self.text.get(at).is_none_or(|&next| ENDS_WORD[usize::from(next)]) {
                self.at = at;
                return TokenKind::String;
            } else {
                break;
            }
        }
        self.at = self.line_end(self.at);
        TokenKind::BrokenString
    }

    fn line_end(&self, from: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.text[from..]).map_or(self.text.len(), |end| from + end)
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    #[inline(never)]
    fn next(&mut self) -> Option<Token> {
        Some(self.token()).filter(|token| token.kind != TokenKind::End)
    }
}
