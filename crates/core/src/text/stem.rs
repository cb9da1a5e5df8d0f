//! Light stemming: enough for an inflected word to meet its dictionary form.

use std::borrow::Cow;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

use crate::document::Lang;

/// The stem of a folded word. Words of a language without rules stay as they are.
pub fn stem(folded: &str, lang: Lang) -> Cow<'_, str> {
    let (bare, keep) = match lang.as_str() {
        "en" => return Stemmer::create(Algorithm::English).stem(folded),
        "ar" => (strip_arabic_clitics(folded), 3),
        "he" => (strip_prefix(folded, &["וה", "שה", "מה", "וב", "ול", "ה", "ב", "ל", "ו"], 3), 3),
        "ko" | "hi" => (folded, 2),
        _ => (folded, 3),
    };
    let endings = INDEXED.iter().find(|endings| endings.langs.contains(&lang));
    Cow::Borrowed(endings.and_then(|endings| endings.strip(bare, keep)).unwrap_or(bare))
}

/// A folded Arabic word without its article, and the conjunction or preposition joined to it.
fn strip_arabic_clitics(folded: &str) -> &str {
    let bare = strip_prefix(folded, &["وبال", "وال", "بال", "كال", "فال", "ولل", "لل", "ال"], 2);
    if bare.len() < folded.len() { bare } else { strip_prefix(folded, &["و"], 4) }
}

/// Languages, and their endings as they are after folding.
const ENDINGS: &[(&str, &str)] = &[
    ("ar", "اتها اتهم يات يين يون تها تهم ها هم نا ان ات ون ين يه ته وا ه ي ا ت"),
    ("he", "ים ות ית ה ת י"),
    (
        "ko",
        "에서는 으로는 했습니다 합니다 입니다 에서 에게 으로 까지 부터 들이 들은 들의 들을 하다 했다 한다 하는 하고 되다 됐다 이다 은 는 이 가 을 를 \
         의 에 로 와 과 도 들 한 할 된",
    ),
    ("hi", "ियों ियां ियाँ ाओं ाएं ों ें ना ने ता ती ते ा े ी ि"),
    (
        "ru",
        "иями ться ется ются ился ями ами ого его ому ему ыми ими иях иям иеи ием ать ять ить \
         еть ает ают яет яют ала али ало ила или ило ии ия ию ие ыи ая яя ое ее ые ои еи ую \
         юю ых их ым им ом ем ам ям ах ях ов ев ью ал ял ил ет ит ут ют а я о е ы и у ю ь",
    ),
    (
        "uk",
        "ться ями ами ого ому ими ові еві ати яти ити ють ала али ила или іями іях ія іі ію \
         ією іи ии оі ою ею их им ім ом ем ам ям ах ях ів еи ав ив ає ує а я о е є и і у ю ь",
    ),
    (
        "bg",
        "ията ието ията ите ият ата ята ото ето ове овете иха аха ия ие ии ът ят та то те ам \
         ям ат а я о е и",
    ),
    (
        "pl",
        "owali owala owal owac owie iego iemu iami ach ami ego emu ych ich ymi imi owi iem \
         uje ala ali ila ili iej ow om em ej ym im ie ia ii iu ac ic yc al il yl a e i o u y",
    ),
    (
        "cs sk",
        "ovali ovala oval ovat ove ovi ach ami emi ech ich eho emu ych ymi imi iho imu uje \
         ala ali ila ili ou em um am ym im at it et al il a e i o u y",
    ),
    (
        "sl hr bs",
        "ega emu ami imi ima ama ati iti eti ala ali ila ili ajo ijo ov ev om em ih im ah am \
         al il a e i o u",
    ),
    ("de", "ern ten em en er es te et st e s t"),
    ("fr", "aient ees ait ant ent aux ee es er ez ir al e s x"),
    (
        "es pt it",
        "aron ieron ando iendo ados adas idos idas aba ado ada ido ida ar er ir an en as es \
         os io a e i o s",
    ),
    (
        "ro",
        "urilor urile iilor ului ilor elor eaza este uri ile ele iei ul ii ei ea ia ie at it \
         a e i u",
    ),
    ("el", "ματων ματοσ ματα ουν ουσ εισ εων εωσ μα οσ ου ων ησ ασ εσ οι ει α η ο ε ι ω"),
    ("fa", "هايي هاي ها ان ات ي"),
];

static INDEXED: LazyLock<Vec<Endings>> =
    LazyLock::new(|| ENDINGS.iter().map(|(codes, endings)| Endings::new(codes, endings)).collect());

struct Endings {
    langs: Vec<Lang>,
    /// By their last byte, the longest first.
    buckets: [Vec<&'static str>; BUCKETS],
}

const BUCKETS: usize = 64;

impl Endings {
    fn new(codes: &str, endings: &'static str) -> Self {
        let mut buckets = [const { Vec::new() }; BUCKETS];
        let mut endings: Vec<_> = endings.split(' ').collect();
        endings.sort_by_key(|ending| std::cmp::Reverse(ending.len()));
        for ending in endings {
            buckets[bucket(ending)].push(ending);
        }
        Self { langs: codes.split(' ').filter_map(Lang::from_code).collect(), buckets }
    }

    /// Strips the longest ending that leaves at least `keep` letters.
    fn strip<'word>(&self, word: &'word str, keep: usize) -> Option<&'word str> {
        let stems = self.buckets[bucket(word)].iter().filter_map(|end| word.strip_suffix(end));
        first_long_enough(stems, keep)
    }
}

fn bucket(word: &str) -> usize {
    usize::from(word.bytes().next_back().unwrap_or(0)) % BUCKETS
}

fn strip_prefix<'word>(word: &'word str, longest_first: &[&str], keep: usize) -> &'word str {
    let stems = longest_first.iter().filter_map(|prefix| word.strip_prefix(prefix));
    first_long_enough(stems, keep).unwrap_or(word)
}

fn first_long_enough<'word>(
    mut stems: impl Iterator<Item = &'word str>,
    keep: usize,
) -> Option<&'word str> {
    stems.find(|stem| stem.chars().nth(keep - 1).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::fold;

    fn stem_of(code: &str, word: &str) -> String {
        stem(&fold(word), Lang::from_code(code).unwrap()).into_owned()
    }

    #[test]
    fn inflected_words_meet_their_dictionary_forms() {
        for (code, inflected, lemma, expected) in [
            ("en", "Elections", "election", "elect"),
            ("ar", "والمدارس", "مدارس", "مدارس"),
            ("ar", "للحكومات", "حكومة", "حكوم"),
            ("ru", "выборами", "выборы", "выбор"),
            ("pl", "rządów", "rząd", "rzad"),
            ("de", "Regierungen", "Regierung", "regierung"),
            ("ko", "정부는", "정부", "정부"),
        ] {
            assert_eq!([stem_of(code, inflected), stem_of(code, lemma)], [expected; 2]);
        }
    }

    #[test]
    fn short_words_and_unknown_languages_are_left_alone() {
        assert_eq!(stem_of("ar", "وزير"), "وزير");
        assert_eq!(stem_of("ru", "она"), "она");
        assert_eq!(stem_of("fi", "talossa"), "talossa");
    }
}
