//! What the tagger looks at. It goes left to right and never takes a decision back.

use super::linear::HashedFeatures;
use super::parsed::ParsedWord;

/// The words before `index` must have their tags.
pub fn describe(words: &[ParsedWord], index: usize, features: &mut HashedFeatures) {
    let outside = ParsedWord::default();
    let near = |offset| index.checked_add_signed(offset).and_then(|place| words.get(place));
    let [second_last, last, word, next, second_next] =
        [-2, -1, 0, 1, 2].map(|offset| near(offset).unwrap_or(&outside));
    let (spelling, (last_coarse, last_tag)) = (word.spelling, last.tag.codes());
    features.clear();
    features.add([0]);
    for ending in spelling.endings {
        features.add([ending]);
    }
    features.add([spelling.prefix]);
    features.add([spelling.shape, u32::from(index == 0)]);
    features.add([last.spelling.shape, spelling.shape, next.spelling.shape]);
    features.add([word.hash]);
    features.add([word.hash, spelling.shape]);
    features.add([last_tag]);
    features.add([last_coarse, second_last.tag.codes().0]);
    features.add([last_coarse, word.hash]);
    features.add([last_tag, spelling.endings[1]]);
    features.add([last.hash, word.hash]);
    features.add([word.hash, next.hash]);
    features.add([word.hash, next.spelling.endings[1]]);
    features.add([last_coarse, next.hash]);
    for neighbour in [second_last, last, next, second_next] {
        features.add([neighbour.hash]);
    }
    features.add([last.spelling.endings[2]]);
    features.add([next.spelling.endings[2]]);
    features.add([next.spelling.endings[0], spelling.endings[0]]);
}
