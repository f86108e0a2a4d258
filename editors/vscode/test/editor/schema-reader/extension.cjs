const vscode = require("vscode");

exports.activate = () => {
  vscode.commands.registerCommand("schemaReader.open", async () => {
    const rules = vscode.extensions.all.flatMap(
      ({ packageJSON }) => packageJSON.contributes?.tomlValidation ?? [],
    );
    for (const { url } of rules) await vscode.window.showTextDocument(vscode.Uri.parse(url, true));
  });
};
