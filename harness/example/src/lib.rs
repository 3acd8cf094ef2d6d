//! A toy compiler, from postfix arithmetic to three-address code. `tests/lit.rs` is the part to copy.

/// Compiles text like `1 2 + 3 *`. A `#` starts a comment.
pub fn compile(source: &str) -> Result<String, String> {
    let (mut code, mut stack) = (Vec::new(), Vec::new());
    for word in source.lines().filter_map(|line| line.split('#').next()).flat_map(str::split_whitespace) {
        let operation = match (word, word.parse::<i64>()) {
            (_, Ok(value)) => format!("const {value}"),
            ("+" | "*", _) => {
                let (right, left) = stack.pop().zip(stack.pop()).ok_or(format!("'{word}' needs two operands"))?;
                format!("{} r{left}, r{right}", if word == "+" { "add" } else { "mul" })
            }
            _ => return Err(format!("unknown word '{word}'")),
        };
        stack.push(code.len());
        code.push(format!("r{} = {operation}\n", code.len()));
    }
    Ok(code.concat())
}
