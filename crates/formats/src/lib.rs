//! Reading and writing: news feeds (`input`) and annotated corpora (`corpus`).

pub mod corpus;
pub mod input;
