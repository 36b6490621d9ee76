pub struct Crate { n: i32 }
impl Crate {
    pub fn new() -> Self { Crate { n: 1 } }
    pub fn open(&self) -> i32 { self.n }
}
pub fn helper() -> i32 { 2 }
