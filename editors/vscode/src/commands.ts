// The ids of the commands that package.json declares.

export const RESTART_SERVER = "brief.restartServer";
export const SHOW_LOG = "brief.showLog";
