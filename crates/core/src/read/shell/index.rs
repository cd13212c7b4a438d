//! A table's rows by the programs that they name. Every command is looked up in several tables, and
//! most are in none.

/// A flat list, because a hook builds it for a few lookups, and a map costs it more than they do.
pub struct ProgramIndex<Row: 'static>(Vec<(&'static str, &'static Row)>);

impl<Row> ProgramIndex<Row> {
    /// `programs` gives a row's programs, with spaces between them.
    pub fn new(table: &'static [Row], programs: fn(&Row) -> &'static str) -> Self {
        let mut entries = Vec::new();
        for row in table {
            for program in programs(row).split_ascii_whitespace() {
                entries.push((program, row));
            }
        }
        Self(entries)
    }

    /// The rows that name the program, in the table's order.
    pub fn rows(&self, program: &str) -> impl Iterator<Item = &'static Row> {
        self.0
            .iter()
            .filter(move |(name, _)| *name == program)
            .map(|(_, row)| *row)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_has_the_rows_that_name_it_whole_in_their_order() {
        let index = ProgramIndex::new(&[("uv pipx", 1), ("uvx", 2), ("pdm uv", 3)], |row| row.0);
        let found = |program| index.rows(program).map(|row| row.1).collect::<Vec<_>>();
        assert_eq!(
            (found("uv"), found("pip"), found("")),
            (vec![1, 3], vec![], vec![])
        );
    }
}
