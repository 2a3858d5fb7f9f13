// The commonest keywords: those that papers give, or else those extracted by `hedgerow link`.
// :param {limit: 25}
MATCH (keyword:Keyword)
RETURN keyword.text AS keyword, COUNT { (keyword)<-[:HAS_KEYWORD]-() } AS papers
ORDER BY papers DESC, keyword
LIMIT $limit
