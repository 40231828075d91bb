//! Gives each spelling of an id its handle, and the number that `spirv-as` would give it.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::lexer::{Lexer, TokenKind};
use crate::spirv::literal::parse_word;
use crate::spirv::{Id, Module};
use crate::text::{Span, push_short};

const NO_ID: u32 = u32::MAX;

pub(super) struct Ids {
    /// Most ids are spelt as small numbers, and those need no hashing.
    by_digits: Vec<u32>,
    most_digits_entries: usize,
    by_name: HashTable<Id>,
    /// The numbers that ids are spelt as, if they are to keep them.
    preserved: Option<FxHashSet<u32>>,
    last_number: u32,
}

impl Ids {
    pub fn new(text: &str, preserve_numbers: bool) -> Self {
        let preserved = preserve_numbers.then(|| {
            let ids = Lexer::new(text).filter(|token| token.kind == TokenKind::Id);
            ids.filter_map(|token| parse_word(&token.span.of(text)[1..])).collect()
        });
        Self {
            by_digits: Vec::new(),
            most_digits_entries: text.len() / 4,
            by_name: HashTable::new(),
            preserved,
            last_number: 0,
        }
    }

    /// `name` has its `%`.
    #[inline]
    pub fn get(&self, module: &Module, name: &str) -> Option<Id> {
        match self.digits(name) {
            Some(at) => {
                self.by_digits.get(at).filter(|&&id| id != NO_ID).map(|&id| Id::from_u32(id))
            }
            None => self
                .by_name
                .find(FxBuildHasher.hash_one(name), |&id| module.name(id) == name)
                .copied(),
        }
    }

    /// Adds a spelling that is not there yet.
    pub fn add(&mut self, module: &mut Module, name: &str) -> Id {
        let id = module.add_id(self.number_for(name));
        let start = module.names.len();
        push_short(&mut module.names, name);
        module.ids[id].name = Span::new(start, module.names.len());
        if let Some(at) = self.digits(name) {
            self.by_digits.resize(self.by_digits.len().max(at + 1), NO_ID);
            self.by_digits[at] = id.as_u32();
        } else {
            let hash = |&id: &Id| FxBuildHasher.hash_one(module.name(id));
            self.by_name.insert_unique(hash(&id), id, hash);
        }
        id
    }

    /// The id that a bare word stands for: the one that is spelt as that number.
    pub fn get_numeric(&self, module: &Module, number: u32) -> Option<Id> {
        self.get(module, &format!("%{number}"))
    }

    fn number_for(&mut self, name: &str) -> u32 {
        self.last_number += 1;
        let Some(preserved) = &self.preserved else { return self.last_number };
        if let Some(number) = parse_word(&name[1..]) {
            self.last_number -= 1;
            return number;
        }
        while preserved.contains(&self.last_number) {
            self.last_number += 1;
        }
        self.last_number
    }

    #[inline]
    fn digits(&self, name: &str) -> Option<usize> {
        let digits @ [b'1'..=b'9', ..] = &name.as_bytes()[1..] else { return None };
        digits.iter().try_fold(0, |number: usize, digit| {
            let number = number * 10 + usize::from(digit.wrapping_sub(b'0'));
            (digit.is_ascii_digit() && number < self.most_digits_entries).then_some(number)
        })
    }
}
