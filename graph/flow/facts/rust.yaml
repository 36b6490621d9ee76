# Rust's library, axum, actix-web, sqlx and rusqlite.

implicit_returns: true
bound_types: Query Form
clean_types: i8 i16 i32 i64 i128 isize u16 u32 u64 u128 usize f32 f64
wrapper_types: mut Vec Query Form Json
cleans: parse
exits: panic! bail!
passes: to_string to_owned as_str as_ref clone into unwrap expect String.from
formats: format!
appends: push_str arg args
collects: Command.new vec! Vec.new

sinks:
  - {weakness: sql-injection, calls: "query query_as query_scalar sql_query execute prepare query_row", text: SQL}
  - {weakness: command-injection, calls: "arg args", takes: program, blocks: built}
  - {weakness: markup-injection, calls: ^Html}
  - {weakness: path-traversal, calls: "File.{open,create} fs.{read,read_to_string,write,remove_file}"}
