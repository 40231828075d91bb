//! Lowers derivatives, and the operations of quads, subgroups and workgroups.

use super::{Lowered, Lowerer};
use crate::run::action::Action;
use crate::run::group::{Exchange, Group, Scope};
use crate::run::maths::Meaning::{self, Integer};
use crate::run::maths::Sign::Unsigned;
use crate::run::maths::{of_glsl, of_opcode};
use crate::run::registers::Register;
use crate::run::scalar::{Cell, Scalar};
use crate::spirv::{self, BuiltIn, GlslStd450Op as Glsl, GroupOperation, Op};

const ANY: Exchange = Exchange::Fold(Meaning::SettledBy(true), GroupOperation::Reduce, 0);
const ALL: Exchange = Exchange::Fold(Meaning::SettledBy(false), GroupOperation::Reduce, 1);

/// The bits of the value that changes no other.
type Identity = fn(Scalar) -> u64;

/// How a reduction combines two values.
fn reduction(op: Op) -> Option<(Meaning, Identity)> {
    use Op::*;
    let (meaning, identity): (_, Identity) = match op {
        GroupNonUniformIAdd | GroupIAdd | GroupIAddNonUniformAMD => (of_opcode(IAdd), |_| 0),
        GroupNonUniformFAdd | GroupFAdd | GroupFAddNonUniformAMD => (of_opcode(FAdd), |_| 0),
        GroupNonUniformIMul | GroupIMulKHR => (of_opcode(IMul), |_| 1),
        GroupNonUniformFMul | GroupFMulKHR => (of_opcode(FMul), |float| float.nearest(1.0)),
        GroupNonUniformUMin | GroupUMin | GroupUMinNonUniformAMD => {
            (of_glsl(Glsl::UMin), Scalar::ones)
        }
        GroupNonUniformUMax | GroupUMax | GroupUMaxNonUniformAMD => (of_glsl(Glsl::UMax), |_| 0),
        GroupNonUniformSMin | GroupSMin | GroupSMinNonUniformAMD => {
            (of_glsl(Glsl::SMin), |int| int.ones() >> 1)
        }
        GroupNonUniformSMax | GroupSMax | GroupSMaxNonUniformAMD => {
            (of_glsl(Glsl::SMax), |int| 1 << (int.width() - 1))
        }
        GroupNonUniformFMin | GroupFMin | GroupFMinNonUniformAMD => {
            (of_glsl(Glsl::NMin), |float| float.nearest(f64::INFINITY))
        }
        GroupNonUniformFMax | GroupFMax | GroupFMaxNonUniformAMD => {
            (of_glsl(Glsl::NMax), |float| float.nearest(f64::NEG_INFINITY))
        }
        GroupNonUniformBitwiseAnd
        | GroupNonUniformLogicalAnd
        | GroupBitwiseAndKHR
        | GroupLogicalAndKHR => (of_opcode(BitwiseAnd), Scalar::ones),
        GroupNonUniformBitwiseOr
        | GroupNonUniformLogicalOr
        | GroupBitwiseOrKHR
        | GroupLogicalOrKHR => (of_opcode(BitwiseOr), |_| 0),
        GroupNonUniformBitwiseXor
        | GroupNonUniformLogicalXor
        | GroupBitwiseXorKHR
        | GroupLogicalXorKHR => (of_opcode(BitwiseXor), |_| 0),
        _ => return None,
    };
    Some((meaning?, identity))
}

impl Lowerer<'_> {
    /// False if the opcode is of another family.
    pub(super) fn group(&mut self, op: Op) -> Lowered<bool> {
        use Op::*;
        let by_index = Exchange::From(|_, index| index);
        let by_xor = Exchange::From(|place, mask| place ^ mask);
        let value = match op {
            DPdx | DPdy | Fwidth | DPdxFine | DPdyFine | FwidthFine | DPdxCoarse | DPdyCoarse
            | FwidthCoarse => {
                let value = self.operand(0)?;
                self.derivative(op, value)?
            }
            GroupNonUniformAll | GroupAll => self.scoped(ALL)?,
            GroupNonUniformAny | GroupAny => self.scoped(ANY)?,
            GroupNonUniformBroadcast | GroupNonUniformShuffle => self.scoped(by_index)?,
            GroupBroadcast if self.operand(2)?.count == 1 => self.scoped(by_index)?,
            GroupBroadcast => {
                let (scope, value, id) = (self.scope()?, self.operand(1)?, self.operand(2)?);
                let index = self.linear_id(id)?;
                self.clustered(by_index, scope, value, index)?
            }
            GroupNonUniformBroadcastFirst => self.scoped(Exchange::First)?,
            GroupNonUniformBallot => self.scoped(Exchange::Ballot)?,
            GroupNonUniformShuffleXor => self.scoped(by_xor)?,
            GroupNonUniformShuffleUp => self.scoped(Exchange::From(u64::wrapping_sub))?,
            GroupNonUniformShuffleDown => self.scoped(Exchange::From(u64::saturating_add))?,
            GroupNonUniformRotateKHR => self.scoped(Exchange::Rotate)?,
            GroupNonUniformQuadBroadcast => self.stated(by_index, Scope::Quad, 1)?,
            GroupNonUniformQuadSwap => self.stated(
                Exchange::From(|place, way| place ^ way.wrapping_add(1)),
                Scope::Quad,
                1,
            )?,
            GroupNonUniformQuadAllKHR => self.stated(ALL, Scope::Quad, 0)?,
            GroupNonUniformQuadAnyKHR => self.stated(ANY, Scope::Quad, 0)?,
            SubgroupAllKHR => self.stated(ALL, Scope::Subgroup, 0)?,
            SubgroupAnyKHR => self.stated(ANY, Scope::Subgroup, 0)?,
            SubgroupBallotKHR => self.stated(Exchange::Ballot, Scope::Subgroup, 0)?,
            SubgroupFirstInvocationKHR => self.stated(Exchange::First, Scope::Subgroup, 0)?,
            SubgroupReadInvocationKHR | SubgroupShuffleINTEL => {
                self.stated(by_index, Scope::Subgroup, 0)?
            }
            SubgroupShuffleXorINTEL => self.stated(by_xor, Scope::Subgroup, 0)?,
            SubgroupAllEqualKHR => self.all_equal(Scope::Subgroup, 0)?,
            GroupNonUniformAllEqual => self.scope().and_then(|scope| self.all_equal(scope, 1))?,
            GroupNonUniformElect => {
                let (scope, place) = (self.scope()?, self.about_lane(Exchange::Place)?);
                let first = self.exchange(Exchange::First, scope, place)?;
                self.compute_as(Scalar::Bool, IEqual, [place, first])?
            }
            GroupNonUniformInverseBallot => {
                self.about_lane(Exchange::Place).and_then(|place| self.ballot_bit(place))?
            }
            GroupNonUniformBallotBitExtract => {
                self.operand(2).and_then(|index| self.ballot_bit(index))?
            }
            GroupNonUniformBallotBitCount => self.count_ballot()?,
            GroupNonUniformBallotFindLSB | GroupNonUniformBallotFindMSB => {
                self.search_ballot(op == GroupNonUniformBallotFindLSB)?
            }
            _ if let Some((meaning, identity)) = reduction(op) => {
                let exchange = Exchange::Fold(
                    meaning,
                    self.group_operation()?,
                    identity(self.result()?.scalar),
                );
                let (scope, value) = (self.scope()?, self.operand(2)?);
                self.clustered(exchange, scope, value, value)?
            }
            _ => return Ok(false),
        };
        let result = self.result()?;
        self.deliver(result, value).map(|()| true)
    }

    pub(super) fn scope(&mut self) -> Lowered<Scope> {
        match spirv::Scope::from_u32(self.literal(0)?) {
            Some(spirv::Scope::Subgroup) => Ok(Scope::Subgroup),
            Some(spirv::Scope::Workgroup) => {
                self.program.spans_workgroup = true;
                Ok(Scope::Workgroup)
            }
            _ => Err(self.not_modelled()),
        }
    }

    /// The lane that has a local id.
    fn linear_id(&mut self, id: Register) -> Lowered<Register> {
        let size = self.rows(Scalar::U32, 3)?;
        self.program.builtins.push((BuiltIn::WorkgroupSize, size));
        (0..id.count - 1).rev().try_fold(id.at(id.count - 1), |rows, axis| {
            let next = Integer(Unsigned, |n| n.a * n.b + n.c);
            self.compute_by(id.scalar, next, [rows, size.at(axis), id.at(axis)])
        })
    }

    fn group_operation(&mut self) -> Lowered<GroupOperation> {
        use GroupOperation::*;
        let operation = GroupOperation::from_u32(self.literal(1)?);
        operation
            .filter(|it| matches!(it, Reduce | InclusiveScan | ExclusiveScan | ClusteredReduce))
            .ok_or_else(|| self.not_modelled())
    }

    fn scoped(&mut self, exchange: Exchange) -> Lowered<Register> {
        self.scope().and_then(|scope| self.stated(exchange, scope, 1))
    }

    /// The instruction's value is at `at`, and its operand follows if it has one.
    fn stated(&mut self, exchange: Exchange, scope: Scope, at: usize) -> Lowered<Register> {
        let (value, operand) =
            (self.operand(at)?, self.operand((at + 1).min(self.operands.len() - 1))?);
        self.clustered(exchange, scope, value, operand)
    }

    /// A fourth operand is the size of a cluster.
    fn clustered(
        &mut self,
        exchange: Exchange,
        scope: Scope,
        value: Register,
        operand: Register,
    ) -> Lowered<Register> {
        let cluster = (self.operands.len() > 3)
            .then(|| self.literal(3))
            .transpose()?
            .map(|size| size as usize);
        let result = self.result().and_then(|result| self.scratch(result.scalar, result.count))?;
        self.emit(Action::Group(Box::new(Group {
            exchange,
            scope,
            cluster,
            result,
            value,
            operand,
        })))
        .map(|()| result)
    }

    fn exchange(&mut self, exchange: Exchange, scope: Scope, value: Register) -> Lowered<Register> {
        let (result, operand) =
            (self.scratch(value.scalar, value.count)?, self.bits(Scalar::U32, 0)?);
        self.emit(Action::Group(Box::new(Group {
            exchange,
            scope,
            cluster: None,
            result,
            value,
            operand,
        })))
        .map(|()| result)
    }

    fn about_lane(&mut self, exchange: Exchange) -> Lowered<Register> {
        let (scope, zero) = (self.scope()?, self.bits(Scalar::U32, 0)?);
        self.exchange(exchange, scope, zero)
    }

    /// A derivative that does not say which it is, is the fine one.
    pub(super) fn derivative(&mut self, op: Op, value: Register) -> Lowered<Register> {
        self.program.has_derivatives = true;
        let [far, near]: [fn(u64, u64) -> u64; 2] = match op {
            Op::DPdx | Op::DPdxFine => [|place, _| place | 1, |place, _| place & 2],
            Op::DPdy | Op::DPdyFine => [|place, _| place | 2, |place, _| place & 1],
            Op::DPdxCoarse => [|_, _| 1, |_, _| 0],
            Op::DPdyCoarse => [|_, _| 2, |_, _| 0],
            _ => {
                let [x, y] = if op == Op::FwidthCoarse {
                    [Op::DPdxCoarse, Op::DPdyCoarse]
                } else {
                    [Op::DPdx, Op::DPdy]
                };
                let (x, y) = (self.derivative(x, value)?, self.derivative(y, value)?);
                return self.compute_by(
                    value.scalar,
                    Meaning::Real(|x, y, _| x.abs() + y.abs()),
                    [x, y],
                );
            }
        };
        let (far, near) = (
            self.exchange(Exchange::From(far), Scope::Quad, value)?,
            self.exchange(Exchange::From(near), Scope::Quad, value)?,
        );
        self.compute(Op::FSub, [far, near])
    }

    fn all_equal(&mut self, scope: Scope, at: usize) -> Lowered<Register> {
        let value = self.operand(at)?;
        let first = self.exchange(Exchange::First, scope, value)?;
        let equal = self.compute_as(
            Scalar::Bool,
            if value.scalar.is_float() { Op::FOrdEqual } else { Op::IEqual },
            [value, first],
        )?;
        let equal = self.reduce(Op::LogicalAnd, equal)?;
        self.exchange(ALL, scope, equal)
    }

    fn ballot_bit(&mut self, index: Register) -> Lowered<Register> {
        let (ballot, place) = (
            self.operand(1)?,
            self.compute_by(Scalar::U32, Integer(Unsigned, |n| n.a / 32), [index])?,
        );
        let word = self.choose(ballot, place)?;
        self.compute_by(Scalar::Bool, Integer(Unsigned, |n| n.a >> (n.b % 32)), [word, index])
    }

    /// The number of the first bit of each of a ballot's words.
    fn word_starts(&mut self) -> Lowered<Register> {
        let starts = self.scratch(Scalar::U32, 4)?;
        for word in 0..4 {
            let start = self.bits(Scalar::U32, (32 * word).into())?;
            self.copy(starts.at(word), start)?;
        }
        Ok(starts)
    }

    /// A ballot without the bits from `end` on.
    fn ballot_before(&mut self, ballot: Register, end: Register) -> Lowered<Register> {
        let starts = self.word_starts()?;
        self.compute_by(
            Scalar::U32,
            Integer(Unsigned, |n| n.a & ((1 << (n.b - n.c).clamp(0, 32)) - 1)),
            [ballot, end, starts],
        )
    }

    fn count_ballot(&mut self) -> Lowered<Register> {
        let (ballot, place) = (self.operand(2)?, self.about_lane(Exchange::Place)?);
        let end = match self.group_operation()? {
            GroupOperation::ExclusiveScan => place,
            GroupOperation::InclusiveScan => {
                self.compute_by(Scalar::U32, Integer(Unsigned, |n| n.a + 1), [place])?
            }
            _ => self.about_lane(Exchange::Size)?,
        };
        let words = self.ballot_before(ballot, end)?;
        let counts = self.compute(Op::BitCount, [words])?;
        self.reduce(Op::IAdd, counts)
    }

    /// The lowest or the highest bit that is set. With none, the result is undefined.
    fn search_ballot(&mut self, is_lowest: bool) -> Lowered<Register> {
        let (ballot, size) = (self.operand(1)?, self.about_lane(Exchange::Size)?);
        let (words, starts) = (self.ballot_before(ballot, size)?, self.word_starts()?);
        let bits =
            self.compute_glsl(if is_lowest { Glsl::FindILsb } else { Glsl::FindUMsb }, [words])?;
        let places = self.compute(Op::IAdd, [bits, starts])?;
        let mut found = self.scratch(Scalar::U32, 1)?;
        self.emit(Action::Fill(found, Cell::UNDEFINED))?;
        for word in if is_lowest { [3, 2, 1, 0] } else { [0, 1, 2, 3] } {
            found = self.compute(Op::Select, [words.at(word), places.at(word), found])?;
        }
        Ok(found)
    }
}
