//! The sources that a run reads by itself: files that grow, and feeds over HTTP.
//!
//! Each sends a bookmark with what it has read, which a state folder stores in the same transaction.

mod address;
mod download;
mod feed;
mod feed_list;
mod follow;
mod health;
mod poll;
mod rotation;

pub use self::address::Address;
pub use self::feed::Feed;
pub use self::feed_list::read_feed_list;
pub use self::follow::FollowedFile;
pub use self::health::{Health, Report};
pub use self::poll::poll;
