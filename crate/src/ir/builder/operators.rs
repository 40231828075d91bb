//! Binary and unary operators, typed as in WGSL.

use super::{Builder, Built};
use crate::ir::{BinaryOp, Operation, Type, TypeId, UnaryOp, ValueId};

macro_rules! binary_by_name {
    ($($(#[$doc:meta])* $name:ident = $op:ident,)*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self, left: ValueId, right: ValueId) -> Built {
            self.binary(BinaryOp::$op, left, right)
        }
    )*};
}

/// What the numbers of a scalar or a vector are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Bool,
    Signed,
    Unsigned,
    Float,
    Other,
}

impl Builder<'_> {
    binary_by_name! {
        /// `left & right`, of integers or booleans.
        and = And,
        /// `left | right`, of integers or booleans.
        or = Or,
        /// `left ^ right`, of integers.
        xor = Xor,
        /// `left == right`, component by component.
        equal = Equal,
        /// `left != right`, component by component.
        not_equal = NotEqual,
        /// `left < right`, component by component.
        less_than = LessThan,
        /// `left > right`, component by component.
        greater_than = GreaterThan,
        /// `left <= right`, component by component.
        less_than_equal = LessThanEqual,
        /// `left >= right`, component by component.
        greater_than_equal = GreaterThanEqual,
        /// `left << right`, where `right` is unsigned.
        shift_left = ShiftLeft,
        /// `left >> right`, where `right` is unsigned.
        shift_right = ShiftRight,
        /// `left + right`. A scalar goes with each component of a vector.
        add = Add,
        /// `left - right`. A scalar goes with each component of a vector.
        subtract = Subtract,
        /// `left * right`, which for matrices is their product.
        multiply = Multiply,
        /// `left / right`. A scalar goes with each component of a vector.
        divide = Divide,
        /// `left % right`. A scalar goes with each component of a vector.
        modulo = Modulo,
    }

    /// `and` of booleans alone. Both operands have been computed: nothing is short-circuited.
    pub fn logical_and(&mut self, left: ValueId, right: ValueId) -> Built {
        self.logical(BinaryOp::And, left, right)
    }

    /// `or` of booleans alone. Both operands have been computed: nothing is short-circuited.
    pub fn logical_or(&mut self, left: ValueId, right: ValueId) -> Built {
        self.logical(BinaryOp::Or, left, right)
    }

    /// Any binary operator. The result's type follows from the operands'.
    pub fn binary(&mut self, op: BinaryOp, left: ValueId, right: ValueId) -> Built {
        use BinaryOp::*;
        let (a, b) = (self.type_of(left), self.type_of(right));
        let (class, same) = (self.class(a), a == b);
        let is_integer = matches!(class, Class::Signed | Class::Unsigned);
        let (result, wanted) = match op {
            And | Or => (
                (same && (is_integer || class == Class::Bool)).then_some(a),
                "integers or booleans of one type",
            ),
            Xor => ((same && is_integer).then_some(a), "integers of one type"),
            Equal | NotEqual => (
                (same && class != Class::Other).then(|| self.reshape(a, TypeId::BOOL)),
                "scalars or vectors of one type",
            ),
            LessThan | GreaterThan | LessThanEqual | GreaterThanEqual => {
                let ordered = same && (is_integer || class == Class::Float);
                (ordered.then(|| self.reshape(a, TypeId::BOOL)), "numbers of one type")
            }
            ShiftLeft | ShiftRight => {
                let fits = self.class(b) == Class::Unsigned
                    && self.element_count(a) == self.element_count(b);
                (
                    (is_integer && fits).then_some(a),
                    "an integer and an unsigned integer of the same shape",
                )
            }
            Add | Subtract | Multiply | Divide | Modulo => {
                (self.arithmetic(op, a, b), "numbers whose types fit together")
            }
        };
        let ty = result.ok_or_else(|| self.wrong_type(op.spelling(), wanted, &[left, right]))?;
        Ok(self.with_result(Operation::Binary(op), ty, &[left, right]))
    }

    /// Any unary operator. The result has the operand's type.
    pub fn unary(&mut self, op: UnaryOp, value: ValueId) -> Built {
        let ty = self.type_of(value);
        let (classes, wanted): (&[Class], _) = match op {
            UnaryOp::Not => (&[Class::Bool], "a boolean"),
            UnaryOp::Negation => (&[Class::Signed, Class::Float], "a signed number"),
            UnaryOp::Complement => (&[Class::Signed, Class::Unsigned], "an integer"),
        };
        if !classes.contains(&self.class(ty)) {
            return Err(self.wrong_type(op.spelling(), wanted, &[value]));
        }
        Ok(self.with_result(Operation::Unary(op), ty, &[value]))
    }

    fn logical(&mut self, op: BinaryOp, left: ValueId, right: ValueId) -> Built {
        if self.class(self.type_of(left)) != Class::Bool {
            return Err(self.wrong_type(
                &format!("logical {}", op.spelling()),
                "booleans",
                &[left, right],
            ));
        }
        self.binary(op, left, right)
    }

    fn arithmetic(&mut self, op: BinaryOp, a: TypeId, b: TypeId) -> Option<TypeId> {
        let scalar = self.scalar_type(a);
        if scalar != self.scalar_type(b) || matches!(self.class(scalar), Class::Bool | Class::Other)
        {
            return None;
        }
        let size = |ty| self.element_count(ty);
        match (op, &self[a], &self[b]) {
            (BinaryOp::Multiply, Type::Matrix { .. }, _) if b == scalar => Some(a),
            (BinaryOp::Multiply, _, Type::Matrix { .. }) if a == scalar => Some(b),
            (BinaryOp::Multiply, &Type::Matrix { column, .. }, Type::Vector { .. }) => {
                (size(a) == size(b)).then_some(column)
            }
            (BinaryOp::Multiply, left, &Type::Matrix { column: right, count }) => {
                let product = match *left {
                    Type::Matrix { column, .. } => Type::Matrix { column, count },
                    _ => Type::Vector { element: scalar, count },
                };
                (size(a) == size(right)).then(|| self.add_type(product))
            }
            (_, Type::Matrix { .. }, _) | (_, _, Type::Matrix { .. }) => {
                (a == b && matches!(op, BinaryOp::Add | BinaryOp::Subtract)).then_some(a)
            }
            _ if a == b || b == scalar => Some(a),
            _ => (a == scalar).then_some(b),
        }
    }

    fn class(&self, ty: TypeId) -> Class {
        let scalar = if let Type::Vector { element, .. } = self[ty] { element } else { ty };
        match self[scalar] {
            Type::Bool => Class::Bool,
            Type::Int { signed: true, .. } => Class::Signed,
            Type::Int { signed: false, .. } => Class::Unsigned,
            Type::Float(_) => Class::Float,
            _ => Class::Other,
        }
    }

    /// A scalar or a vector like `shape`, made of `element`.
    pub(crate) fn reshape(&mut self, shape: TypeId, element: TypeId) -> TypeId {
        match self[shape] {
            Type::Vector { count, .. } => self.add_type(Type::Vector { element, count }),
            _ => element,
        }
    }
}
