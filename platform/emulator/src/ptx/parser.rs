//! Recursive descent over the part of PTX that compilers emit.

use super::lexer::{self, Token};
use super::*;

type Result<T> = std::result::Result<T, PtxError>;

/// No variable may be larger, so that a slip in a size cannot exhaust the host's memory.
const MAX_VARIABLE_BYTES: u64 = 1 << 28;
/// `[texture, {x, y}]` is as deep as operands go.
const MAX_OPERAND_DEPTH: u32 = 2;

pub fn parse(text: &str) -> Result<Program<'_>> {
    let mut p = Parser { tokens: lexer::tokens(text)?, next: 0 };
    let mut program = Program::default();
    if p.peek() != ".version" {
        return Err(p.expected("`.version`"));
    }
    while !p.peek().is_empty() {
        match p.peek() {
            ".version" | ".target" => p.skip_line(),
            ".address_size" => {
                p.take();
                p.expect("64")?;
            }
            ".visible" | ".extern" | ".weak" | ".common" => _ = p.take(),
            ".file" => program.files.push(p.file()?),
            ".section" => p.skip_past("}")?,
            ".pragma" => p.skip_past(";")?,
            ".entry" | ".func" => program.functions.push(p.function()?),
            _ => {
                program.variables.push(p.variable()?);
                p.expect(";")?;
            }
        }
    }
    Ok(program)
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
}

impl<'a> Parser<'a> {
    /// The next token, or "" at the end.
    fn peek(&self) -> &'a str {
        self.tokens.get(self.next).map_or("", |token| token.text)
    }

    fn line(&self) -> u32 {
        let token = self.tokens.get(self.next).or(self.tokens.last());
        token.map_or(1, |token| token.line)
    }

    fn take(&mut self) -> &'a str {
        let text = self.peek();
        self.next += 1;
        text
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        self.next += usize::from(found);
        found
    }

    fn expected(&self, what: &str) -> PtxError {
        let message = match self.peek() {
            "" => format!("expected {what}, but the text ends"),
            found => format!("expected {what}, found `{found}`"),
        };
        PtxError::new(self.line(), message)
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// Takes the next token if `read` makes sense of it.
    fn read<T>(&mut self, what: &str, read: fn(&'a str) -> Option<T>) -> Result<T> {
        let value = read(self.peek()).ok_or_else(|| self.expected(what))?;
        self.next += 1;
        Ok(value)
    }

    fn name(&mut self) -> Result<&'a str> {
        self.read("a name", |text| lexer::is_name(text).then_some(text))
    }

    fn number(&mut self) -> Result<u64> {
        self.read("a whole number", |text| match lexer::literal(text)? {
            Literal::Integer(value) => Some(value),
            _ => None,
        })
    }

    fn ty(&mut self) -> Result<Type> {
        self.read("a type", |text| Type::named(text.strip_prefix('.')?))
    }

    fn skip_line(&mut self) {
        let line = self.line();
        while !self.peek().is_empty() && self.line() == line {
            self.next += 1;
        }
    }

    fn skip_past(&mut self, end: &str) -> Result<()> {
        while !self.peek().is_empty() && self.peek() != end {
            self.next += 1;
        }
        self.expect(end)
    }

    /// Items between commas, up to and including `end`.
    fn list<T>(&mut self, end: &str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{end}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn file(&mut self) -> Result<(u64, &'a str)> {
        self.take();
        let number = self.number()?;
        let path = self.read("a path", |text| text.strip_prefix('"')?.strip_suffix('"'))?;
        while self.eat(",") {
            self.number()?;
        }
        Ok((number, path))
    }

    fn variable(&mut self) -> Result<Variable<'a>> {
        let line = self.line();
        let space = self.read("a declaration", |text| Space::named(text.strip_prefix('.')?))?;
        let align = if self.eat(".align") { self.number()? } else { 1 };
        let ty = self.ty()?;
        // What a pointer parameter points to makes no difference here.
        if self.eat(".ptr") {
            while self.peek().starts_with('.') {
                if self.take() == ".align" {
                    self.number()?;
                }
            }
        }
        let name = self.name()?;
        let mut count = 1u64;
        while self.eat("[") {
            count = count.saturating_mul(if self.peek() == "]" { 0 } else { self.number()? });
            self.expect("]")?;
        }
        let initial = match self.eat("=") {
            true if self.eat("{") => self.list("}", Self::datum)?,
            true => vec![self.datum()?],
            false => Vec::new(),
        };
        if count == 0 {
            count = initial.len() as u64;
        }
        let bytes = count.saturating_mul(ty.bytes().into());
        let problem = if bytes > MAX_VARIABLE_BYTES {
            "is larger than the emulator's limit of 256 MiB"
        } else if initial.len() as u64 > count {
            "has more initial values than elements"
        } else if !align.is_power_of_two() || align > 4096 {
            "needs an alignment that is a power of two, at most 4096"
        } else {
            let (align, bytes) = (ty.bytes().max(align as u32), bytes as u32);
            return Ok(Variable { line, space, name, ty, align, bytes, initial });
        };
        Err(PtxError::new(line, format!("`{name}` {problem}")))
    }

    fn datum(&mut self) -> Result<Datum<'a>> {
        let mut shift = 0;
        let masked = self.peek().starts_with("0xFF")
            && self.tokens.get(self.next + 1).is_some_and(|token| token.text == "(");
        if masked {
            shift = self.number()?.trailing_zeros();
            self.take();
        }
        let value = if self.eat("generic") {
            self.expect("(")?;
            let name = self.name()?;
            self.expect(")")?;
            Operand::Name(name, self.offset()?)
        } else {
            self.operand(0)?
        };
        if masked {
            self.expect(")")?;
        }
        Ok(Datum { value, shift })
    }

    fn function(&mut self) -> Result<Function<'a>> {
        let mut function = Function { line: self.line(), ..Function::default() };
        function.is_kernel = self.take() == ".entry";
        if self.eat("(") {
            function.results = self.list(")", Self::variable)?;
        }
        function.name = self.name()?;
        if self.eat("(") {
            function.parameters = self.list(")", Self::variable)?;
        }
        loop {
            if self.eat(".maxntid") || self.eat(".reqntid") {
                let mut threads = self.number()?;
                while self.eat(",") {
                    threads = threads.saturating_mul(self.number()?);
                }
                function.max_threads = Some(threads);
            } else if self.eat(".minnctapersm") || self.eat(".maxnreg") {
                self.number()?;
            } else if self.eat(";") {
                return Ok(function);
            } else if !self.eat(".noreturn") {
                self.expect("{")?;
                self.body(&mut function)?;
                return Ok(function);
            }
        }
    }

    fn body(&mut self, function: &mut Function<'a>) -> Result<()> {
        function.scopes.push(0);
        let mut scope = 0;
        loop {
            let line = self.line();
            let mut add = |kind| function.body.push(Statement { line, scope, kind });
            if self.eat("{") {
                function.scopes.push(scope);
                scope = function.scopes.len() - 1;
            } else if self.eat("}") {
                if scope == 0 {
                    return Ok(());
                }
                scope = function.scopes[scope];
            } else if self.eat(".loc") {
                let (file, line) = (self.number()?, self.number()?);
                add(StatementKind::Location { file, line });
                self.next -= 1;
                self.skip_line();
            } else if self.eat(".reg") {
                let ty = self.ty()?;
                self.list(";", |p| p.register(ty))?.into_iter().for_each(add);
            } else if self.eat(".pragma") {
                self.skip_past(";")?;
            } else if self.peek().starts_with('.') {
                add(StatementKind::Variable(self.variable()?));
                self.expect(";")?;
            } else if !self.eat(";") {
                add(self.label_or_instruction()?);
            }
        }
    }

    fn register(&mut self, ty: Type) -> Result<StatementKind<'a>> {
        let name = self.name()?;
        let mut count = None;
        if self.eat("<") {
            count = Some(self.number()?);
            self.expect(">")?;
        }
        Ok(StatementKind::Register(ty, name, count))
    }

    fn label_or_instruction(&mut self) -> Result<StatementKind<'a>> {
        let guard = if self.eat("@") { Some(self.operand(0)?) } else { None };
        let word = self.name()?;
        if guard.is_none() && self.eat(":") {
            if self.eat(".branchtargets") {
                return Ok(StatementKind::Targets(word, self.list(";", |p| p.operand(0))?));
            }
            if self.eat(".callprototype") {
                self.skip_past(";")?;
            }
            return Ok(StatementKind::Label(word));
        }
        let operands = self.list(";", |p| p.operand(MAX_OPERAND_DEPTH))?;
        Ok(StatementKind::Instruction(Instruction { guard, opcode: word, operands }))
    }

    fn operand(&mut self, depth: u32) -> Result<Operand<'a>> {
        let inner = |p: &mut Self| p.operand(depth - 1);
        if depth > 0 && self.eat("[") {
            Ok(Operand::Address(self.list("]", inner)?))
        } else if depth > 0 && self.eat("{") {
            Ok(Operand::List(self.list("}", inner)?))
        } else if depth > 0 && self.eat("(") {
            Ok(Operand::List(self.list(")", inner)?))
        } else if self.eat("!") {
            Ok(Operand::Not(self.name()?))
        } else if lexer::is_name(self.peek()) {
            let first = Operand::Name(self.take(), self.offset()?);
            if self.eat("|") {
                return Ok(Operand::List(vec![first, Operand::Name(self.name()?, 0)]));
            }
            Ok(first)
        } else {
            let negative = self.eat("-");
            Ok(Operand::Literal(match self.read("an operand", lexer::literal)? {
                literal if !negative => literal,
                Literal::Integer(value) => Literal::Integer(value.wrapping_neg()),
                Literal::Single(bits) => Literal::Single(bits ^ 1 << 31),
                Literal::Double(bits) => Literal::Double(bits ^ 1 << 63),
            }))
        }
    }

    /// `+8`, `+-8`, `-8` or nothing.
    fn offset(&mut self) -> Result<i64> {
        Ok(match (self.eat("+"), self.eat("-")) {
            (_, true) => self.number()?.wrapping_neg() as i64,
            (true, false) => self.number()? as i64,
            (false, false) => 0,
        })
    }
}
