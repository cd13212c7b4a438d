//! A table's rows by the programs that they name. Every command is looked up in several tables, and most are in none.

use std::collections::HashMap;

pub struct Index<Row: 'static>(HashMap<&'static str, Vec<&'static Row>>);

impl<Row> Index<Row> {
    /// `programs` gives a row's programs, with spaces between them.
    pub fn new(table: &'static [Row], programs: fn(&Row) -> &'static str) -> Self {
        let mut rows = HashMap::<_, Vec<_>>::new();
        for row in table {
            for program in programs(row).split_ascii_whitespace() {
                rows.entry(program).or_default().push(row);
            }
        }
        Self(rows)
    }

    /// In the table's order.
    pub fn rows(&self, program: &str) -> &[&'static Row] {
        self.0.get(program).map_or(&[], Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_has_the_rows_that_name_it_whole_in_their_order() {
        let index = Index::new(&[("uv pipx", 1), ("uvx", 2), ("pdm uv", 3)], |row| row.0);
        let found = |program| index.rows(program).iter().map(|row| row.1).collect::<Vec<_>>();
        assert_eq!((found("uv"), found("pip"), found("")), (vec![1, 3], vec![], vec![]));
    }
}
