name: ann
