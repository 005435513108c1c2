const data = JSON.parse(document.getElementById('data').textContent);

// element('td', {className: 'muted'}, 'text', child). A string is always text, never markup.
// Children that are false, null or undefined are left out.
function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child !== false && child != null));
  return node;
}

