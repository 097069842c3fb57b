pub fn requests() {}
