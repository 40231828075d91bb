//! Small random edits. Those of whole lines, tokens and instructions mostly leave a module that can
//! be parsed, so they reach the later stages; those of bytes and words try the first.

use fastrand::Rng;

const ODD_TOKENS: &[&str] = &[
    "0",
    "-1",
    "4294967295",
    "99999999999999999999",
    "1e999",
    "0x1p+128",
    "!0",
    "!0xffff0000",
    "\"",
    "\"\u{1b}[31m\"",
    "%",
    "%0",
    "%4194304",
    "=",
    "|",
    ";",
    "é😀",
    "\r",
];
const ODD_WORDS: &[u32] =
    &[0, 1, 2, 0xffff, 0x1_0000, 0x3f_ffff, 0x7fff_ffff, 0x8000_0000, u32::MAX];

pub fn text(original: &str, random: &mut Rng) -> Vec<u8> {
    let mut lines: Vec<Vec<&str>> =
        original.lines().map(|line| line.split_whitespace().collect()).collect();
    for _ in 0..random.usize(1..4) {
        if random.u8(..3) == 0 {
            rearrange(&mut lines, random);
        } else {
            edit_token(&mut lines, random);
        }
    }
    let mut bytes = lines.iter().map(|line| line.join(" ") + "\n").collect::<String>().into_bytes();
    if random.u8(..8) == 0 {
        edit_bytes(&mut bytes, random);
    }
    bytes
}

pub fn binary(original: &[u8], random: &mut Rng) -> Vec<u8> {
    let words: Vec<u32> =
        original.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let (mut instructions, mut rest, mut length) = (Vec::new(), &words[..], 5);
    while !rest.is_empty() {
        let instruction;
        (instruction, rest) = rest.split_at(length.clamp(1, rest.len()));
        instructions.push(instruction.to_vec());
        length = rest.first().map_or(0, |word| (word >> 16) as usize);
    }
    for _ in 0..random.usize(1..4) {
        if random.u8(..4) == 0 {
            rearrange(&mut instructions, random);
        } else {
            edit_word(&mut instructions, random);
        }
    }
    let mut bytes = instructions.iter().flatten().flat_map(|word| word.to_le_bytes()).collect();
    if random.u8(..8) == 0 {
        edit_bytes(&mut bytes, random);
    }
    bytes
}

/// Two places in a list, which are close together more often than not.
fn two_places(length: usize, random: &mut Rng) -> Option<(usize, usize)> {
    let first = random.choice(0..length)?;
    let reach = if random.u8(..4) == 0 { length } else { 12 };
    Some((first, random.usize(first.saturating_sub(reach)..length.min(first + reach))))
}

fn rearrange<T: Clone>(items: &mut Vec<T>, random: &mut Rng) {
    let Some((first, second)) = two_places(items.len(), random) else { return };
    match random.u8(..7) {
        0 | 1 => drop(items.remove(first)),
        2 | 3 => items.insert(first, items[second].clone()),
        4 | 5 => items.swap(first, second),
        _ => drop(items.drain(first.min(second)..first.max(second))),
    }
}

fn edit_token(lines: &mut [Vec<&str>], random: &mut Rng) {
    let Some((line, other)) = two_places(lines.len(), random) else { return };
    let Some(at) = random.choice(0..lines[line].len()) else { return };
    let first = lines[line][at].chars().next();
    let alike: Vec<&str> =
        lines[other].iter().copied().filter(|token| token.chars().next() == first).collect();
    match random.u8(..8) {
        0 => rearrange(&mut lines[line], random),
        1 => lines[line][at] = ODD_TOKENS[random.usize(..ODD_TOKENS.len())],
        _ => lines[line][at] = random.choice(alike).unwrap_or(lines[line][at]),
    }
}

fn edit_word(instructions: &mut [Vec<u32>], random: &mut Rng) {
    let Some((index, other)) = two_places(instructions.len(), random) else { return };
    let (donor, instruction) = (instructions[other].clone(), &mut instructions[index]);
    let Some(at) = random.choice(0..instruction.len()) else { return };
    match random.u8(..8) {
        0 => instruction[at] = ODD_WORDS[random.usize(..ODD_WORDS.len())],
        1 => instruction[at] ^= 1 << random.u8(..32),
        2 => {
            rearrange(instruction, random);
            let count = instruction.len() as u32;
            instruction.iter_mut().take(1).for_each(|word| *word = count << 16 | *word & 0xffff);
        }
        _ if at == 0 => {
            instruction[0] = instruction[0] & !0xffff | donor.first().unwrap_or(&0) & 0xffff
        }
        3 | 4 => instruction[at] = instruction[at].wrapping_add_signed(random.i32(-3..4)),
        _ => instruction[at] = random.choice(1..donor.len()).map_or(0, |from| donor[from]),
    }
}

fn edit_bytes(bytes: &mut Vec<u8>, random: &mut Rng) {
    let Some(at) = random.choice(0..bytes.len()) else { return };
    match random.u8(..3) {
        0 => bytes.truncate(at),
        1 => bytes[at] = random.u8(..),
        _ => rearrange(bytes, random),
    }
}
