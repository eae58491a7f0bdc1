//! The edits that turn one list of children into another, moving as few nodes as possible.

use foldhash::HashMap;

use super::NodeId;

/// Calls `edit(start, delete, insert)` for each step. Every deletion comes before any insertion.
pub(super) fn splices(old: &[NodeId], new: &[NodeId], mut edit: impl FnMut(usize, usize, &[NodeId])) {
    if old == new {
        return;
    }
    let kept = longest_common_run(old, new);
    let mut end = old.len();
    for start in kept.iter().rev().map(|(at, _)| at + 1).chain([0]) {
        if start < end {
            edit(start, end - start, &[]);
        }
        end = start.saturating_sub(1);
    }
    let mut start = 0;
    for end in kept.iter().map(|(_, at)| *at).chain([new.len()]) {
        if start < end {
            edit(start, 0, &new[start..end]);
        }
        start = end + 1;
    }
}

/// The old and new places of the most nodes that keep their order. No node is in a list twice.
fn longest_common_run(old: &[NodeId], new: &[NodeId]) -> Vec<(usize, usize)> {
    let was: HashMap<NodeId, usize> = old.iter().copied().zip(0..).collect();
    let both: Vec<_> = new.iter().zip(0..).filter_map(|(node, at)| Some((*was.get(node)?, at))).collect();
    // `ends[n]` is the entry that ends the best run of length n + 1.
    let (mut ends, mut before) = (Vec::<usize>::new(), Vec::new());
    for (entry, (place, _)) in both.iter().enumerate() {
        let length = ends.partition_point(|end| both[*end].0 < *place);
        before.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = entry,
            None => ends.push(entry),
        }
    }
    let entries = std::iter::successors(ends.last().copied(), |entry| before[*entry]);
    let mut run: Vec<_> = entries.map(|entry| both[entry]).collect();
    run.reverse();
    run
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moved(old: &[NodeId], new: &[NodeId]) -> Vec<NodeId> {
        let (mut list, mut inserted) = (old.to_vec(), Vec::new());
        splices(old, new, |start, delete, insert| {
            list.splice(start..start + delete, insert.iter().copied());
            inserted.extend(insert.iter().filter(|node| old.contains(node)));
        });
        assert_eq!(list, new);
        inserted
    }

    #[test]
    fn only_what_must_move_does() {
        assert_eq!(moved(&[1, 2], &[7, 1, 8, 2, 9]), [0; 0]);
        assert_eq!(moved(&[1, 2, 3, 4], &[4, 1, 2, 3]), [4]);
        assert_eq!(moved(&[1, 2, 3, 4], &[2, 3, 4, 1]), [1]);
        assert_eq!(moved(&[1, 2, 3], &[]), [0; 0]);
    }
}
