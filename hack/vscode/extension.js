const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
exports.activate = async () => {
  const settings = vscode.workspace.getConfiguration("crdcel");
  const server = { command: settings.get("path", "crdcel"), args: ["lsp"] };
  client = new LanguageClient("crdcel", "crdcel", server, {
    documentSelector: ["go", "yaml"].map((language) => ({ scheme: "file", language })),
    initializationOptions: { args: settings.get("args") },
  });
  await client.start();
};

/** @returns {Promise<void> | undefined} */
exports.deactivate = () => client?.stop();
