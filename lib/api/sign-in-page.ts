const STYLE = `:root{color-scheme:light dark;font:15px/1.5 system-ui,sans-serif}
body{margin:0;min-height:100vh;display:grid;place-items:center;background:light-dark(#f7f7f8,#0e1013)}
main{box-sizing:border-box;width:min(26rem,100% - 2rem);padding:1.75rem;border-radius:.75rem;
border:1px solid light-dark(#e2e3e7,#292d33);background:light-dark(#fff,#16191d)}
h1{margin:0 0 .5rem;font-size:1.25rem}p{margin:0 0 1.25rem;color:light-dark(#555b66,#a3a9b3)}
[role=alert]{color:light-dark(#b42318,#ff9b90)}label{font-weight:500}
input,button{box-sizing:border-box;width:100%;margin-top:.4rem;padding:.55rem .75rem;border-radius:.5rem;font:inherit}
input{border:1px solid light-dark(#8b909a,#6a707a);background:none}
button{margin-top:1rem;border:0;font-weight:500;cursor:pointer;color:light-dark(#fff,#111);background:light-dark(#1a1d21,#eceef1)}`;

/** Stands alone, so that nothing of the dashboard is served before sign-in. It holds no text from the request. */
export function signInPage(rejected: boolean): string {
  return `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<title>Sign in · limitproof</title><link rel="icon" href="data:,"><style>${STYLE}</style>
<main><h1>Sign in to limitproof</h1>
<p>Open the link that the server printed, or paste a token. <code>limitproof link</code> prints the link again.</p>
${rejected ? '<p role="alert">That token is not valid. It may have been revoked.</p>' : ""}
<form method="post"><label>Token<input name="token" type="password" autocomplete="current-password" required autofocus></label>
<button>Sign in</button></form></main></html>`;
}
