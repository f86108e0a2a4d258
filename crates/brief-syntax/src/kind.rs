//! The kinds of token and node, and how the lexer finds the tokens.

use logos::{Lexer, Logos};

use crate::strings;

macro_rules! kinds {
    (
        punctuation { $($mark:ident $mark_text:tt,)* }
        keywords { $($keyword:ident $keyword_text:tt,)* }
        nodes { $($node:ident,)* }
    ) => {
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Kind {
            #[regex("[ \t\r\n\u{feff}]+")]
            Whitespace,
            #[regex(r"//[^\r\n]*", allow_greedy = true)]
            Comment,
            /// Text that is no token. Like a comment, it may stand anywhere in a tree.
            #[token("/*", block_comment)]
            Junk,
            #[token("\"", string)]
            String,
            #[regex("-?[0-9]+")]
            Int,
            #[regex(r"-?[0-9]+\.[0-9]+([eE][+-]?[0-9]+)?")]
            Float,
            /// A name that is declared, or that names a member. The parser gives this kind to a
            /// keyword that stands for one.
            #[regex("[A-Za-z_][A-Za-z0-9_-]*")]
            Name,
            /// A name that is an expression.
            NameExpr,
            End,
            $(#[token($mark_text)] $mark,)*
            $(#[token($keyword_text)] $keyword,)*
            $($node,)*
        }

        impl Kind {
            const ALL: &[Kind] = &[
                Kind::Whitespace, Kind::Comment, Kind::Junk, Kind::String, Kind::Int, Kind::Float,
                Kind::Name, Kind::NameExpr, Kind::End,
                $(Kind::$mark,)* $(Kind::$keyword,)* $(Kind::$node,)*
            ];

            /// The text of a keyword or a punctuation mark; empty for any other kind.
            pub fn text(self) -> &'static str {
                match self {
                    $(Kind::$mark => $mark_text,)*
                    $(Kind::$keyword => $keyword_text,)*
                    _ => "",
                }
            }

            pub fn is_keyword(self) -> bool {
                matches!(self, $(Kind::$keyword)|*)
            }
        }
    };
}

kinds! {
    punctuation {
        Arrow "->", FatArrow "=>", LeftBrace "{", RightBrace "}", LeftBracket "[", RightBracket "]",
        LeftParen "(", RightParen ")", Less "<", Greater ">", Pipe "|", At "@", Colon ":",
        ColonColon "::", Comma ",", Dot ".", Equals "=", Question "?", Semicolon ";", Star "*",
        EqualsEquals "==", BangEquals "!=", LessEquals "<=", GreaterEquals ">=", AndAnd "&&",
        PipePipe "||", Bang "!",
    }
    keywords {
        AllowKw "allow", AssertKw "assert", AwaitKw "await", ConfigKw "config", DenyKw "deny",
        EffectKw "effect", EffectsKw "effects", EnvKw "env", ExtrasKw "extras",
        FallbackKw "fallback", FalseKw "false", FeatureKw "feature", FnKw "fn", ForbidsKw "forbids",
        FuncKw "func", GoalKw "goal", ImportKw "import", InterfaceKw "interface", IsKw "is",
        LetKw "let", MatchKw "match", MockKw "mock", NeedsKw "needs", NotKw "not",
        OpaqueKw "opaque", ParallelKw "parallel", PerformKw "perform", PerformedKw "performed",
        PostKw "post", PreKw "pre", ProtocolKw "protocol", ProvidesKw "provides", RetryKw "retry",
        RunKw "run", SealedKw "sealed", SkillKw "skill", StepKw "step", StructKw "struct",
        TaskKw "task", TestKw "test", TrueKw "true", TypeKw "type", UsesKw "uses",
    }
    nodes {
        Source, Error, Import, OpaqueType, SealedType, Variant, Alias, Group, Struct, Field, Effect,
        Protocol, Interface, Function, ParamList, Param, GenericParams, TypeArgs, Type, Annotation,
        Task, Uses, Goal, Effects, Extras, Provides, TextExtras, Needs, Forbids, Entry, Allow, Deny,
        Pattern, PatternArg, Parallel, Fallback, Retry, Step, Pre, Post, Prose, Test, Mock,
        MockFunction, Run, Assert, AssertPerformed, AssertResult, Let, ExprStatement, Perform,
        Await, Try, Match, Arm, ArmPattern, Call, FieldAccess, Annotated, List, Record, Paren, Not,
        Binary, ArgList, NamedArg,
    }
}

impl Kind {
    pub fn is_trivia(self) -> bool {
        matches!(self, Kind::Whitespace | Kind::Comment | Kind::Junk)
    }

    /// No keyword is reserved where only a name can stand.
    pub(crate) fn is_word(self) -> bool {
        self == Kind::Name || self.is_keyword()
    }

    pub(crate) fn is_literal(self) -> bool {
        matches!(self, Kind::String | Kind::Int | Kind::Float | Kind::TrueKw | Kind::FalseKw)
    }
}

impl From<Kind> for rowan::SyntaxKind {
    fn from(kind: Kind) -> Self {
        rowan::SyntaxKind(kind as u16)
    }
}

impl From<rowan::SyntaxKind> for Kind {
    #[inline]
    fn from(raw: rowan::SyntaxKind) -> Self {
        Kind::ALL[usize::from(raw.0)]
    }
}

fn string(lexer: &mut Lexer<'_, Kind>) -> bool {
    let (length, closed) = strings::scan(lexer.remainder().as_bytes());
    lexer.bump(length);
    closed
}

fn block_comment(lexer: &mut Lexer<'_, Kind>) -> bool {
    lexer.bump(crate::lexer::block_comment_length(lexer.remainder().as_bytes()));
    false
}
