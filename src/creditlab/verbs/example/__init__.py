"""`creditlab example`: a synthetic loan book to practise on."""
