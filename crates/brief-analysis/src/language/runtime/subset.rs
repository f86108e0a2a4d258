//! Whether one signature surely admits no call that another refuses. It follows `fit` case by case.

use brief_policy::Constraint;
use rustc_hash::FxHashSet;

use crate::language::NameMap;
use crate::language::scope::{Scope, Shape};
use crate::language::types::{Body, Function, Type};

/// Generic structs that hold themselves can unfold for a long time.
const MAX_PAIRS: usize = 10_000;

impl Scope {
    /// Those of a type itself, through its aliases and its `?`.
    pub fn constraints_of<'a>(&'a self, ty: &'a Type) -> Vec<&'a Constraint> {
        let layers = std::iter::successors(Some(ty), |ty| match ty {
            Type::Refined(refined) => Some(&refined.ty),
            Type::Optional(inner) => Some(inner),
            Type::Named(named) => match self.definition(named)?.1 {
                Body::Alias(target) => Some(target),
                _ => None,
            },
            _ => None,
        });
        let refined = layers
            .take(16)
            .filter_map(|it| if let Type::Refined(it) = it { Some(&it.constraints) } else { None });
        refined.flatten().collect()
    }

    /// `function` is one of this scope's, and `wide` one of `other`'s.
    pub fn admits_no_more(&self, function: &Function, other: &Scope, wide: &Function) -> bool {
        Comparison { scopes: [self, other], assumed: FxHashSet::default() }
            .of_fields(&function.parameters, &wide.parameters)
    }
}

struct Comparison<'a> {
    /// The narrow one's, and the wide one's.
    scopes: [&'a Scope; 2],
    /// Pairs of structs that have been taken up. Should one fail, all does.
    assumed: FxHashSet<[(brief_db::File, String); 2]>,
}

fn is_open(shape: &Shape<'_>) -> bool {
    use Type::{Bool, Float, Int, List, Map, String};
    !matches!(
        shape,
        Shape::Builtin(String | Bool | Int | Float | List(_) | Map(_))
            | Shape::Defined(_, Body::Struct(_))
    )
}

impl Comparison<'_> {
    fn of_fields(&mut self, narrow: &NameMap<Type>, wide: &NameMap<Type>) -> bool {
        wide.iter().all(|(name, ty)| {
            ty.is_optional() || narrow.get(name).is_some_and(|it| !it.is_optional())
        }) && narrow.iter().all(|(name, ty)| wide.get(name).is_some_and(|it| self.of_types(ty, it)))
    }

    fn of_types(&mut self, narrow: &Type, wide: &Type) -> bool {
        let [own, other] = self.scopes;
        let shapes = (own.present_shape(narrow), other.present_shape(wide));
        let known = own.constraints_of(narrow);
        let may_be_list = is_open(&shapes.0) || matches!(shapes.0, Shape::Builtin(Type::List(_)));
        let is_implied = |wanted: &&Constraint| {
            known.iter().any(|it| {
                it == wanted
                    || (it.implies(wanted) && !(may_be_list && **wanted == Constraint::NonEmpty))
            })
        };
        let takes_null = |scope: &Scope, ty| is_open(&scope.shape(ty));
        if !other.constraints_of(wide).iter().all(is_implied)
            || (takes_null(own, narrow) && !takes_null(other, wide))
        {
            return false;
        }
        match shapes {
            (_, wide) if is_open(&wide) => true,
            (Shape::Builtin(Type::Int), Shape::Builtin(Type::Float)) => true,
            (Shape::Builtin(Type::List(narrow)), Shape::Builtin(Type::List(wide))) => {
                self.of_types(narrow, wide)
            }
            (Shape::Builtin(Type::Map(narrow)), Shape::Builtin(Type::Map(wide))) => {
                narrow.iter().zip(wide.iter()).all(|(narrow, wide)| self.of_types(narrow, wide))
            }
            (Shape::Builtin(narrow), Shape::Builtin(wide)) => narrow == wide,
            (
                Shape::Defined(narrow, Body::Struct(fields)),
                Shape::Defined(wide, Body::Struct(others)),
            ) => {
                let keys =
                    [narrow, wide].map(|it| (it.home, format!("{} {:?}", it.name, it.arguments)));
                let filled = |all: &NameMap<Type>, arguments| {
                    all.iter().map(|(name, ty)| (name.clone(), ty.substitute(arguments))).collect()
                };
                !self.assumed.insert(keys)
                    || (self.assumed.len() < MAX_PAIRS
                        && self.of_fields(
                            &filled(fields, &narrow.arguments),
                            &filled(others, &wide.arguments),
                        ))
            }
            _ => false,
        }
    }
}
