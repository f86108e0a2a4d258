//! The hooks' settings and their defaults. The comments are those of the published schema.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Settings {
    /// When the agent is asked for a checkpoint. A threshold of 0 is never reached.
    pub checkpoint: CheckpointSettings,
    /// What happens when a turn's Outcome Brief is missing or false.
    pub outcome: OutcomeSettings,
    /// How long sessions are kept.
    pub state: StateSettings,
    /// The loop that works through a project's spec.
    pub supervise: SuperviseSettings,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
#[serde(default)]
pub struct CheckpointSettings {
    /// `manual`: when the user asks. `suggest`: the agent is told when one is due. `auto`: it must write it.
    pub policy: CheckpointPolicy,
    pub default_mode: DefaultMode,
    /// Minutes since the last checkpoint.
    pub elapsed_minutes: u32,
    /// Prompts since the last checkpoint.
    pub turns: u32,
    /// Characters of replies since the last checkpoint.
    pub assistant_chars: u32,
    /// Tool calls since the last checkpoint.
    pub tool_calls: u32,
    /// The least time after a checkpoint, or after a suggestion of one.
    pub cooldown_minutes: u32,
    /// The fewest prompts after a checkpoint.
    pub minimum_turns_after_checkpoint: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
#[serde(default)]
pub struct OutcomeSettings {
    /// `suggest`: the user is told of an invalid brief. `enforce`: the agent is sent back.
    pub policy: OutcomePolicy,
    /// Whether `enforce` may send the agent back, once a turn. If not, the user is told.
    pub one_repair: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
#[serde(default)]
pub struct StateSettings {
    /// Days after its last event that a session is removed. With 0, none is.
    pub retention_days: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
#[serde(default)]
pub struct SuperviseSettings {
    /// `auto`: each repository that a session opens gets a spec. Only the user's own file can set this.
    pub onboarding: Onboarding,
    /// How often in a row the agent is sent back while nothing changes.
    pub max_idle: u32,
    /// How often it is sent back between two prompts.
    pub max_continuations: u32,
    /// Whether the host's model is asked about what no check settles.
    pub judge: bool,
    /// How long an answer may take, up to 100.
    pub judge_seconds: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Onboarding {
    Manual,
    Auto,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum CheckpointPolicy {
    Off,
    Manual,
    Suggest,
    Auto,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum DefaultMode {
    Orient,
    Teach,
    Spoken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum OutcomePolicy {
    Off,
    Suggest,
    Enforce,
}

impl Default for CheckpointSettings {
    fn default() -> CheckpointSettings {
        CheckpointSettings {
            policy: CheckpointPolicy::Suggest,
            default_mode: DefaultMode::Orient,
            elapsed_minutes: 12,
            turns: 8,
            assistant_chars: 16_000,
            tool_calls: 12,
            cooldown_minutes: 6,
            minimum_turns_after_checkpoint: 2,
        }
    }
}

impl Default for OutcomeSettings {
    fn default() -> OutcomeSettings {
        OutcomeSettings { policy: OutcomePolicy::Suggest, one_repair: true }
    }
}

impl Default for StateSettings {
    fn default() -> StateSettings {
        StateSettings { retention_days: 14 }
    }
}

impl Default for SuperviseSettings {
    fn default() -> SuperviseSettings {
        SuperviseSettings {
            onboarding: Onboarding::Manual,
            max_idle: 3,
            max_continuations: 50,
            judge: true,
            judge_seconds: 90,
        }
    }
}
