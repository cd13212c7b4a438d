//! The word lists by which a requirement becomes search terms.

/// Words that say nothing about where a change goes.
#[rustfmt::skip]
pub const FILLERS: &[&str] = &[
    "about", "add", "after", "all", "allow", "also", "an", "and", "any", "are", "as", "at", "avoid", "be", "been",
    "before", "bug", "bugfix", "but", "by", "can", "chore", "correct", "correctly", "do", "does", "doesn", "don",
    "ensure", "feat", "feature", "fix", "for", "from", "has", "have", "hotfix", "if", "implement", "improve", "in",
    "incorrect", "instead", "into", "is", "issue", "it", "its", "make", "more", "need", "new", "no", "not", "now", "of",
    "on", "only", "or", "our", "please", "prevent", "properly", "refactor", "should", "so", "some", "support", "than",
    "that", "the", "their", "then", "there", "this", "to", "up", "use", "using", "via", "want", "was", "we", "when",
    "where", "which", "while", "will", "with", "without", "would", "wrong",
    "без", "во", "для", "до", "добав*", "если", "из", "или", "исправ*", "как", "когда", "на", "надо", "не", "нужно", "от",
    "по", "после", "почин*", "при", "реализ*", "сдела*", "что", "чтобы", "это",
];

#[rustfmt::skip]
pub const HAN_FILLERS: &[&str] = &[
    "加个", "修一下", "一个", "一下", "新增", "支持", "实现", "功能", "添加", "增加", "修复", "报错", "崩了", "重构", "优化", "整理",
    "清理", "问题", "需要", "可以", "这个", "的", "了", "把", "请", "给",
];

/// Code is mostly named in English, whatever the language of the requirement.
#[rustfmt::skip]
pub const GLOSSARY: &[(&[&str], &str)] = &[
    (&["账户", "账号", "аккаунт*"], "account"), (&["地址", "адрес*"], "address"),
    (&["认证", "鉴权", "авториз*", "аутентиф*"], "auth"), (&["余额", "баланс*"], "balance"),
    (&["缓存", "кэш*", "кеш*"], "cache"), (&["计算", "расчет*", "расчёт*"], "calculate"),
    (&["取消", "отмен*"], "cancel"), (&["购物车", "корзин*"], "cart"), (&["客户端", "клиент*"], "client"),
    (&["配置", "конфиг*", "настройк*"], "config"), (&["连接", "соединен*"], "connection"),
    (&["优惠券", "купон*"], "coupon"), (&["数据库", "баз* данных"], "database"), (&["日期", "дата", "даты"], "date"),
    (&["删除", "удален*"], "delete"), (&["折扣", "скидк*"], "discount"), (&["下载", "скачив*"], "download"),
    (&["邮件", "邮箱", "почт*"], "email"), (&["导出", "экспорт*", "выгрузк*"], "export"), (&["过滤", "фильтр*"], "filter"),
    (&["图片", "изображен*"], "image"), (&["导入", "импорт*"], "import"), (&["库存"], "inventory"),
    (&["发票", "счет*", "счёт*"], "invoice"), (&["限流", "лимит*"], "limit"), (&["日志", "логи", "логир*"], "log"),
    (&["登录", "логин*", "вход*"], "login"), (&["消息", "сообщен*"], "message"), (&["迁移", "миграц*"], "migration"),
    (&["通知", "уведомлен*"], "notification"), (&["订单", "заказ*"], "order"), (&["分页", "пагинац*"], "pagination"),
    (&["解析", "парс*", "разбор*"], "parse"), (&["密码", "парол*"], "password"),
    (&["支付", "оплат*", "платеж*", "платёж*"], "payment"), (&["权限", "прав* доступа"], "permission"),
    (&["价格", "цена", "цены", "цену"], "price"), (&["商品", "товар*"], "product"), (&["查询"], "query"),
    (&["队列", "очеред*"], "queue"), (&["退款", "возврат*"], "refund"), (&["注册", "регистрац*"], "register"),
    (&["报表", "отчет*", "отчёт*"], "report"), (&["请求", "запрос*"], "request"), (&["响应"], "response"),
    (&["重试", "повтор*"], "retry"), (&["路由", "маршрут*"], "route"), (&["搜索", "поиск*"], "search"),
    (&["会话", "сесси*"], "session"), (&["排序", "сортиров*"], "sort"), (&["求和", "сумм*"], "sum"),
    (&["同步", "синхрониз*"], "sync"), (&["任务", "задач*"], "task"), (&["税", "налог*"], "tax"),
    (&["模板", "шаблон*"], "template"), (&["超时", "таймаут*"], "timeout"), (&["令牌", "токен*"], "token"),
    (&["上传", "загрузк*"], "upload"), (&["用户", "пользовател*"], "user"), (&["校验", "валидац*"], "validate"),
];
