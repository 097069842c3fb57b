//! Reads a GraphQL operation, so that a reply holds what was asked for and no more.

use std::collections::{BTreeMap, VecDeque};

use serde_json::{Map, Value};

pub struct Field {
    /// The alias, or else the name.
    pub key: String,
    pub name: String,
    /// An object, with the variables filled in.
    pub arguments: Value,
    /// The type that a fragment confines it to.
    pub only_on: Option<String>,
    pub fields: Vec<Field>,
}

/// The top-level fields of the document's first operation.
pub fn parse(document: &str, variables: &Value) -> Vec<Field> {
    let tokens = tokens(document);
    let mut definitions = tokens.split(|token| token == "fragment");
    let operation = definitions.next().unwrap();
    let fragments = definitions.map(|tokens| (tokens[0].as_str(), &tokens[1..])).collect();
    let operation = operation.iter().map(String::as_str).skip_while(|token| *token != "{");
    Parser { tokens: operation.collect(), fragments, variables }.fields()
}

/// No string literal in Sluiceway's queries holds an escape or a `#`.
fn tokens(document: &str) -> Vec<String> {
    let code: Vec<&str> = document.lines().map(|line| line.split('#').next().unwrap()).collect();
    let mut tokens = Vec::new();
    for (at, part) in code.join(" ").split('"').enumerate() {
        if at % 2 == 1 {
            tokens.push(format!("\"{part}\""));
            continue;
        }
        let mut part = part.replace(',', " ");
        for mark in ["{", "}", "(", ")", "[", "]", ":", "..."] {
            part = part.replace(mark, &format!(" {mark} "));
        }
        tokens.extend(part.split_whitespace().map(str::to_owned));
    }
    tokens
}

struct Parser<'a> {
    tokens: VecDeque<&'a str>,
    fragments: BTreeMap<&'a str, &'a [String]>,
    variables: &'a Value,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> &'a str {
        self.tokens.pop_front().unwrap()
    }

    fn eat(&mut self, token: &str) -> bool {
        self.tokens.pop_front_if(|next| *next == token).is_some()
    }

    fn fields(&mut self) -> Vec<Field> {
        let mut fields = Vec::new();
        if self.eat("{") {
            while !self.eat("}") {
                if self.eat("...") {
                    fields.extend(self.fragment())
                } else {
                    fields.extend(self.field())
                }
            }
        }
        fields
    }

    fn fragment(&mut self) -> Vec<Field> {
        if !self.eat("on") {
            let name = self.next();
            self.fragments[name][1..].iter().rev().for_each(|token| self.tokens.push_front(token));
        }
        let only_on = Some(self.next().to_owned());
        self.fields().into_iter().map(|field| Field { only_on: only_on.clone(), ..field }).collect()
    }

    fn field(&mut self) -> Option<Field> {
        let key = self.next().to_owned();
        let name = if self.eat(":") { self.next().to_owned() } else { key.clone() };
        let arguments = self.arguments();
        let included = !self.eat("@include") || self.arguments()["if"] == true;
        let fields = self.fields();
        included.then_some(Field { key, name, arguments, only_on: None, fields })
    }

    fn arguments(&mut self) -> Value {
        if self.eat("(") { self.object(")") } else { Map::new().into() }
    }

    fn object(&mut self, end: &str) -> Value {
        let mut object = Map::new();
        while !self.eat(end) {
            let key = self.next().to_owned();
            assert!(self.eat(":"));
            object.insert(key, self.value());
        }
        object.into()
    }

    fn value(&mut self) -> Value {
        match self.next() {
            "{" => self.object("}"),
            "[" => std::iter::from_fn(|| (!self.eat("]")).then(|| self.value())).collect(),
            token => match token.strip_prefix('$') {
                Some(name) => self.variables[name].clone(),
                None => serde_json::from_str(token).unwrap_or_else(|_| token.into()),
            },
        }
    }
}
