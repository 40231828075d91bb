//! A stable sort that every caller shares, since each instance of the library's adds kilobytes to the wasm.

/// Sorts by a numeric key, and keeps equal items in their order.
pub(crate) fn sort_by_key<T>(items: &mut Vec<T>, key: &dyn Fn(&T) -> u64) {
    let order = sorted_positions(items.iter().map(key).zip(0..).collect());
    let mut taken: Vec<_> = items.drain(..).map(Some).collect();
    items.extend(order.into_iter().filter_map(|(_, position)| taken[position as usize].take()));
}

/// Sorts short texts by their bytes: eight at a time, from the last.
pub(crate) fn sort_texts(texts: &mut Vec<String>) {
    let longest = texts.iter().map(String::len).max().filter(|_| texts.len() > 1);
    for start in (0..longest.unwrap_or(0)).step_by(8).rev() {
        let byte = |text: &String, at: usize| text.as_bytes().get(start + at).copied().unwrap_or(0);
        sort_by_key(texts, &|text| u64::from_be_bytes(std::array::from_fn(|at| byte(text, at))));
    }
}

#[inline(never)]
fn sorted_positions(mut keys: Vec<(u64, u32)>) -> Vec<(u64, u32)> {
    keys.sort_unstable();
    keys
}
