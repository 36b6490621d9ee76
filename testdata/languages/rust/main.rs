use crate::util::{Crate, helper};
fn run() -> i32 {
    let made = Crate::new();
    made.open() + helper()
}
